// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.SampleDocuments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExactlyOnceIT {
    @RegisterExtension
    final Deployment deployment = new Deployment(Workers.exactlyOnce());

    /** Without the offset of "*", the offsets are as 0.1.0 left them. */
    @Test
    void aRegexThatHasRunFromNowReadsANewDatabaseWholeAfterAnUpgrade() {
        Database first = CouchDb.shared().createDatabase(deployment.prefix + "first", 1);
        first.put("{\"_id\":\"old\"}");
        Map<String, String> source = deployment.couchDbSource(first);
        source.remove("couchdb.databases");
        source.putAll(Map.of("couchdb.databases.regex", deployment.prefix + ".*", "couchdb.since", "now"));
        String name = deployment.deploy(source);
        deployment.eventually(() ->
                assertThat(deployment.offsets(name).findValuesAsText("seq")).contains("started"));
        deployment.stop(name);
        String removal = "{\"offsets\": [{\"partition\": {\"database\": \"*\"}, \"offset\": null}]}";
        assertThat(deployment.request("PATCH", name + "/offsets", removal).status())
                .isEqualTo(200);
        first.put("{\"_id\":\"new\"}");
        CouchDb.shared().createDatabase(deployment.prefix + "second", 1).put("{\"_id\":\"old\"}");

        deployment.resume(name);

        deployment.eventually(() -> {
            assertThat(Topics.latest(deployment.prefix + first.name())).containsOnlyKeys("new");
            assertThat(Topics.latest(deployment.prefix + deployment.prefix + "second"))
                    .containsOnlyKeys("old");
        });
    }

    @Test
    void aWorkerThatIsKilledDuringALoadDeliversEachChangeOnce() {
        Database db = CouchDb.shared().createDatabase();
        String topic = deployment.prefix + db.name();
        SampleDocuments.CITIES.load(db, 1200, 1);
        try (FaultProxy proxy = FaultProxy.start(CouchDb.shared().url())) {
            // The last of the 60 pages are held back, so that the load cannot end before the kill.
            AtomicInteger pages = new AtomicInteger();
            proxy.always(
                    request -> request.contains("include_docs=true") && pages.incrementAndGet() > 50, Fault.stall());
            Map<String, String> source = deployment.couchDbSource(db);
            source.putAll(Map.of("couchdb.url", proxy.url(), "exactly.once.support", "required", "batch.size", "20"));
            deployment.deploy(source);

            String first = Topics.awaitRecords(topic, 1).get(0).key();
            deployment.worker.kill();
            assertThat(Topics.read(topic).size()).as("records at the kill").isBetween(1, 1199);
            proxy.clear();
            List<String> changes = new ArrayList<>(db.documents().keySet());
            db.delete(first);
            db.put("{\"_id\":\"late\"}");
            changes.addAll(List.of(first, "late"));
            Set<String> live = db.documents().keySet();
            deployment.worker.restart();

            deployment.eventually(
                    () -> assertThat(Topics.latest(topic).keySet()).isEqualTo(live));
            assertThat(Topics.read(topic).stream()
                            .map(ConsumerRecord::key)
                            .sorted()
                            .toList())
                    .isEqualTo(changes.stream().sorted().toList());
        }
    }
}
