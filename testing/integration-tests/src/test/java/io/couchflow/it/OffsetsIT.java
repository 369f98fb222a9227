// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetsIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    /** One shard, so that the feed has the order of the writes. */
    private final Database db = CouchDb.shared().createDatabase(deployment.prefix + "offsets", 1);

    private final String topic = deployment.prefix + db.name();
    private final Map<String, String> source = deployment.couchDbSource(db);

    @Test
    void offsetsAreReadAlteredAndResetOverRest() {
        db.put("{\"_id\":\"a\"}");
        String afterA = CouchDb.shared()
                .request("GET", db.path(), null)
                .get("update_seq")
                .asText();
        db.put("{\"_id\":\"b\"}");
        String name = deployment.deploy(source);
        awaitStoredUpdates(name, 2);
        assertThat(deployment.offsets(name).findValues("partition"))
                .map(JsonNode::toString)
                .containsExactly("{\"database\":\"" + db.name() + "\"}");

        deployment.stop(name);
        assertThat(alter(name, Map.of("database", db.name()), Map.of("seq", afterA))
                        .status())
                .isEqualTo(200);
        deployment.resume(name);
        assertThat(Topics.awaitRecords(topic, 3)).map(ConsumerRecord::key).containsExactly("a", "b", "b");
        awaitStoredUpdates(name, 2);

        deployment.stop(name);
        assertThat(deployment.request("DELETE", name + "/offsets", null).status())
                .isEqualTo(200);
        assertThat(deployment.offsets(name)).isEmpty();
        deployment.resume(name);
        assertThat(Topics.awaitRecords(topic, 5)).map(ConsumerRecord::key).containsExactly("a", "b", "b", "a", "b");
    }

    @Test
    void aBadOffsetIsRefusedAndTheStoredOneStays() {
        db.put("{\"_id\":\"a\"}");
        String name = deployment.deploy(source);
        awaitStoredUpdates(name, 1);
        deployment.stop(name);
        JsonNode stored = deployment.offsets(name);
        Map<String, String> partition = Map.of("database", db.name());

        assertRefused(alter(name, partition, Map.of("seq", "yesterday")), "is not a seq");
        assertRefused(alter(name, partition, Map.of("seq", "1-g1AAAAcut")), "since");
        assertRefused(alter(name, partition, Map.of("since", "0")), "needs a \"seq\"");
        assertRefused(alter(name, Map.of("db", db.name()), Map.of("seq", "0")), "names just its database");
        assertThat(deployment.offsets(name)).isEqualTo(stored);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void heartbeatsStoreThePositionWhenASelectorMatchesNothing(boolean throughFlattenDocument) {
        SampleDocuments.CITIES.load(db, 50, 1);
        source.put("couchdb.selector", "{\"country\":\"nowhere\"}");
        source.put("heartbeat.interval", "100ms");
        if (throughFlattenDocument) {
            deployment.flattenAtSource(source);
        }

        awaitStoredUpdates(deployment.deploy(source), 50);

        assertThat(Topics.startingWith(deployment.prefix)).isEmpty();
        assertThat(Topics.read(RecordHeaders.HEARTBEAT_TOPIC))
                .filteredOn(record -> record.key().contains(db.name()))
                .last()
                .satisfies(record ->
                        assertThat(record.value()).contains("\"database\":\"" + db.name() + "\",\"seq\":\"50-"));
        assertThat(Topics.setting(RecordHeaders.HEARTBEAT_TOPIC, "cleanup.policy"))
                .isEqualTo("delete");
    }

    @Test
    void aRecreatedDatabaseFailsTheTaskUntilItsOffsetIsReset() {
        db.put("{\"_id\":\"old\"}");
        String name = deployment.deploy(source);
        awaitStoredUpdates(name, 1);
        deployment.stop(name);
        db.drop();
        CouchDb.shared().createDatabase(db.name(), 1).put("{\"_id\":\"new\"}", "{\"_id\":\"newer\"}");

        deployment.request("PUT", name + "/resume", null);
        assertThat(deployment.worker.awaitFailure(name))
                .contains(db.name(), "created again", "couchflow reload --connect");
        assertThat(Topics.latest(topic)).containsOnlyKeys("old");

        deployment.stop(name);
        deployment.request("DELETE", name + "/offsets", null);
        deployment.resume(name);
        deployment.eventually(() -> assertThat(Topics.latest(topic)).containsKeys("new", "newer"));
    }

    private void awaitStoredUpdates(String name, int count) {
        deployment.eventually(
                () -> assertThat(deployment.offsets(name).at("/0/offset/seq").asText())
                        .startsWith(count + "-"));
    }

    private ConnectWorker.Response alter(String name, Map<String, String> partition, Map<String, String> offset) {
        return deployment.request(
                "PATCH",
                name + "/offsets",
                Map.of("offsets", List.of(Map.of("partition", partition, "offset", offset))));
    }

    private static void assertRefused(ConnectWorker.Response response, String cause) {
        assertThat(response.status()).isGreaterThanOrEqualTo(400);
        assertThat(response.body().path("message").asText()).contains(cause);
    }
}
