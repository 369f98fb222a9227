// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.MockCouchbase;
import io.couchflow.testkit.SyncGateway;
import io.couchflow.testkit.SyncedBucket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shipped payloads of the Sync Gateway source. The REST feed reads the real gateway, if there is one. */
class SyncGatewayIT {
    @RegisterExtension
    final Deployment deployment = new Deployment(Workers.exactlyOnce());

    private final SyncGateway gateway = SyncGateway.shared();

    @AutoClose
    private final GatewayDatabase db = gateway.createDatabase("orders", "users");

    @Test
    void aWorkerThatIsKilledDuringABackfillDeliversEachChangeOnce() {
        String orders = db.keyspace("orders");
        String topic = deployment.prefix + orders;
        db.write(
                orders,
                IntStream.range(0, 600).mapToObj(i -> document("o" + i, "red")).toList());
        db.grant("red");
        Map<String, String> source = rest(orders);
        source.put("exactly.once.support", "required");
        source.put("batch.size", "10");
        deployment.deploy(source);

        ConsumerRecord<String, String> first = Topics.awaitRecords(topic, 1).get(0);
        deployment.worker.kill();
        List<String> changes = new ArrayList<>(db.revisions(orders).keySet());
        db.write(orders, List.of(document(first.key(), "green"), document("late", "red")));
        changes.addAll(List.of(first.key(), "late"));
        deployment.worker.restart();

        deployment.eventually(
                () -> assertThat(Topics.latest(topic)).containsKey("late").doesNotContainKey(first.key()));
        assertThat(Topics.read(topic)).extracting(ConsumerRecord::key).containsExactlyInAnyOrderElementsOf(changes);
        assertThat(Topics.header(first, RecordHeaders.SEQ)).matches("\\d+:\\d+");
    }

    @Test
    void collectionsAreSpreadOverTasksAndAPurgeOrARevocationLeavesTheirTables() {
        String orders = db.keyspace("orders");
        String users = db.keyspace("users");
        db.grant("red");
        db.write(orders, List.of("{\"_id\":\"o1\",\"type\":\"paid\",\"channels\":[\"red\"]}"));
        db.write(users, List.of(document("purged", "red"), document("ann", "red")));
        Map<String, String> source = rest(orders + ", " + users);
        source.put("tasks.max", "4");
        source.put("syncgateway.reconcile.interval", "1s");
        String name = deployment.deploy(source);
        Supplier<List<Set<String>>> keys = () -> Stream.of(orders + "_paid", users)
                .map(topic -> Topics.latest(deployment.prefix + topic).keySet())
                .toList();
        deployment.eventually(() -> assertThat(keys.get()).containsExactly(Set.of("o1"), Set.of("ann", "purged")));

        // A task that has just started need not rest after its last pass.
        deployment.stop(name);
        gateway.request("POST", "/" + users + "/_purge", Map.of("purged", List.of("*")));
        deployment.resume(name);
        deployment.eventually(() -> assertThat(keys.get()).containsExactly(Set.of("o1"), Set.of("ann")));

        db.grant();

        deployment.eventually(() -> assertThat(keys.get()).allMatch(Set::isEmpty));
        assertThat(deployment.status(name).path("tasks")).hasSize(2);
        assertThat(deployment.offsets(name).findValuesAsText("database")).containsExactlyInAnyOrder(orders, users);
    }

    @Test
    void theQueryFeedFindsALateWriteAndSendsFlagsInAHeader() {
        try (SyncedBucket bucket = new SyncedBucket("sg_allDocs_x1", Duration.ZERO)) {
            String topic = deployment.prefix + MockCouchbase.BUCKET;
            bucket.commit("early", 22, "1-e", "{\"n\":1}");
            Map<String, String> source = shipped("sync-gateway-query-source");
            source.putAll(bucket.mock.settings());
            source.put("query.rescans", "1s,4s,16s,1m");
            deployment.deploy(source);
            Topics.awaitRecords(topic, 1);

            bucket.commit("late", 11, "1-l", "{\"n\":2}");

            ConsumerRecord<String, String> late = Topics.awaitRecords(topic, 2).get(1);
            assertThat(late.value()).isEqualTo("{\"n\":2,\"_id\":\"late\",\"_rev\":\"1-l\"}");
            assertThat(Topics.header(late, RecordHeaders.SEQ)).isEqualTo("11");
            assertThat(Topics.header(late, "couchflow.sync.flags")).isEqualTo("0");
        }
    }

    private Map<String, String> rest(String keyspaces) {
        Map<String, String> config = shipped("sync-gateway-source");
        config.put("syncgateway.url", gateway.url());
        config.put("syncgateway.username", GatewayDatabase.USER);
        config.put("syncgateway.password", GatewayDatabase.PASSWORD);
        config.put("syncgateway.keyspaces", keyspaces);
        return config;
    }

    private Map<String, String> shipped(String payload) {
        Map<String, String> config = Project.config(payload);
        config.put("topic.prefix", deployment.prefix);
        config.putAll(deployment.catalog(""));
        return config;
    }

    private static String document(String id, String channel) {
        return "{\"_id\":\"%s\",\"channels\":[\"%s\"]}".formatted(id, channel);
    }
}
