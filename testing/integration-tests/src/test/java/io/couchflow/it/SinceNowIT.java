// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On a worker whose timer never flushes an offset. */
class SinceNowIT {
    @AutoClose
    private static final ConnectWorker WORKER = ConnectWorker.start(
            Kafka.shared(),
            Project.archives().stream()
                    .filter(archive -> archive.getFileName().toString().contains("couchdb-source"))
                    .toList(),
            Map.of("offset.flush.interval.ms", "3600000"));

    @RegisterExtension
    final Deployment deployment = new Deployment(WORKER);

    @Test
    void aCrashLosesNoChangeOfAListedAMatchedOrANewDatabase() {
        Database listed = database("listed");
        List<Database> matched =
                IntStream.range(0, 4).mapToObj(i -> database("matched" + i)).toList();
        String list = deployment.deploy(fromNow(listed));
        String regex = deployment.deploy(matching(listed, "matched."));
        String nothingYet = deployment.deploy(matching(listed, "later"));
        deployment.eventually(() -> {
            assertThat(deployment.offsets(list)).hasSize(1);
            assertThat(deployment.status(regex).path("tasks")).hasSize(2);
            assertThat(deployment.status(nothingYet).path("tasks")).hasSize(2);
        });
        listed.put("{\"_id\":\"before\"}");
        Topics.awaitRecords(topic(listed), 1);

        WORKER.kill();
        listed.put("{\"_id\":\"during\"}");
        matched.forEach(db -> db.put("{\"_id\":\"during\"}"));
        List<Database> created = List.of(database("matched9"), database("later"));
        WORKER.restart();

        deployment.eventually(() -> {
            assertThat(Topics.latest(topic(listed))).containsOnlyKeys("before", "during");
            matched.forEach(db -> assertThat(Topics.latest(topic(db))).containsOnlyKeys("during"));
            created.forEach(db -> assertThat(Topics.latest(topic(db))).containsOnlyKeys("old"));
        });
    }

    @Test
    void aTransformThatDropsHeartbeatsIsRefused() {
        Map<String, String> source = fromNow(database("filtered"));
        source.put("transforms", "drop");
        source.put("transforms.drop.type", "org.apache.kafka.connect.transforms.Filter");

        assertThat(WORKER.awaitFailure(deployment.deploy(source))).contains("Let heartbeats pass");
    }

    private Database database(String name) {
        Database db = CouchDb.shared().createDatabase(deployment.prefix + name, 1);
        db.put("{\"_id\":\"old\"}");
        return db;
    }

    private Map<String, String> fromNow(Database db) {
        Map<String, String> source = deployment.couchDbSource(db);
        source.put("couchdb.since", "now");
        source.remove("split.field");
        return source;
    }

    private Map<String, String> matching(Database any, String pattern) {
        Map<String, String> source = fromNow(any);
        source.remove("couchdb.databases");
        source.put("couchdb.databases.regex", deployment.prefix + pattern);
        source.put("tasks.max", "2");
        return source;
    }

    private String topic(Database db) {
        return deployment.prefix + db.name();
    }
}
