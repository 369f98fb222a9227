// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExactlyOnceIT {
    /** A worker that stored offsets only on its timer would send everything again. */
    private static final ConnectWorker WORKER =
            Workers.start(Map.of("exactly.once.source.support", "enabled", "offset.flush.interval.ms", "600000"));

    @RegisterExtension
    final Deployment deployment = new Deployment(WORKER);

    @AfterAll
    static void closeWorker() {
        WORKER.close();
    }

    @Test
    void aWorkerThatIsKilledDuringALoadDeliversEachChangeOnce() {
        Database db = CouchDb.shared().createDatabase();
        String topic = deployment.prefix + db.name();
        SampleDocuments.CITIES.load(db, 1200, 1);
        Map<String, String> source = deployment.couchDbSource(db);
        source.put("exactly.once.support", "required");
        source.put("batch.size", "20");
        deployment.deploy(source);

        String first = Topics.awaitRecords(topic, 1).get(0).key();
        WORKER.kill();
        List<String> changes = new ArrayList<>(db.documents().keySet());
        db.delete(first);
        db.put("{\"_id\":\"late\"}");
        changes.addAll(List.of(first, "late"));
        Set<String> live = db.documents().keySet();
        WORKER.restart();

        deployment.eventually(() -> assertThat(Topics.latest(topic).keySet()).isEqualTo(live));
        assertThat(Topics.read(topic).stream().map(ConsumerRecord::key).sorted().toList())
                .isEqualTo(changes.stream().sorted().toList());
    }
}
