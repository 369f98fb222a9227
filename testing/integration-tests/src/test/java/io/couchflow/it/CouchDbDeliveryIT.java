// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.CouchDbNode;
import io.couchflow.testkit.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * One topic goes to a single node and to a cluster, beside rival writers. After each fault, both must hold each key's
 * last record. The seed decides the records and the faults, but not how they interleave.
 */
class CouchDbDeliveryIT {
    private static final long SEED = Long.getLong("sink.seed", 1);
    /** The faults come in their order first, and then at random. */
    private static final int FAULTS = Integer.getInteger("sink.faults", Boolean.getBoolean("couchflow.slow") ? 16 : 2);

    private static final List<String> KEYS =
            IntStream.range(0, 200).mapToObj(i -> "k" + i).toList();
    /** The rivals write to these. */
    private static final List<String> CONTESTED = KEYS.subList(0, 40);

    private enum SinkFault {
        WORKER_KILLED,
        NODE_HELD_BEHIND,
        REBALANCE,
        REPLAY,
        NODE_KILLED,
        MAJORITY_LOST,
        NODE_FROZEN,
        SINGLE_NODE_KILLED
    }

    @RegisterExtension
    final Deployment deployment = new Deployment();

    @AutoClose
    private final KafkaProducer<byte[], byte[]> producer = Topics.producer();

    private final Random random = new Random(SEED);
    private final String topic = deployment.prefix + "documents";
    private final CouchDbCluster cluster = CouchDbCluster.shared();
    private final Database single = CouchDb.shared().createDatabase();
    private final Database replicated = cluster.createDatabase();
    private final List<String> sinks = new ArrayList<>();
    private final Map<String, String> expected = new TreeMap<>();
    private long sent;

    @Test
    void everyDocumentEndsAsItsLastRecord() {
        Topics.create(topic, 4, Map.of());
        Map.of(single, CouchDb.shared(), replicated, cluster).forEach((db, server) -> {
            Map<String, String> config = deployment.couchDbSink(topic, server, db);
            config.putAll(Map.of("batch.size", "20", "couchdb.timeout", "5s"));
            // Without dead letters, a refused record fails its task, and so the test.
            config.keySet().removeIf(name -> name.startsWith("errors."));
            sinks.add(deployment.deploy(config));
        });
        sinks.forEach(deployment.worker::awaitRunning);
        int rivalWrites = 0;
        for (int step = 0; step < FAULTS; step++) {
            SinkFault fault = SinkFault.values()[
                    step < SinkFault.values().length ? step : random.nextInt(SinkFault.values().length)];
            try (RivalWriter one = new RivalWriter(single, CONTESTED, random.nextLong());
                    RivalWriter other = new RivalWriter(replicated, CONTESTED, random.nextLong())) {
                burst();
                strike(fault, cluster.node(random.nextInt(3)));
                burst();
                deployment.eventually(
                        () -> assertThat(Math.min(one.writes(), other.writes())).isPositive());
                rivalWrites += one.writes() + other.writes();
            }
            // These records come after the rivals' last writes. A replica that was held behind still is.
            send(CONTESTED);
            awaitCommitted();
            cluster.endLag();
            cluster.awaitConvergence(replicated);
            for (Database db : List.of(single, replicated)) {
                assertThat(bodies(db))
                        .as("%s after step %d, %s", db == single ? "one node" : "the cluster", step, fault)
                        .isEqualTo(expected);
            }
        }
        System.out.printf("Seed %d: %d faults, %d records, %d rival writes%n", SEED, FAULTS, sent, rivalWrites);
    }

    /** Returns once every node and the worker are up. */
    private void strike(SinkFault fault, CouchDbNode node) {
        switch (fault) {
            case WORKER_KILLED -> {
                killDuringWrites();
                deployment.worker.restart();
            }
            case NODE_HELD_BEHIND -> {
                cluster.holdLag();
                node.kill();
                burst();
                awaitCommitted();
                node.start();
            }
            case REBALANCE ->
                sinks.forEach(sink -> {
                    deployment.request("POST", sink + "/tasks/" + random.nextInt(2) + "/restart", null);
                    burst();
                });
            case REPLAY ->
                sinks.forEach(sink -> {
                    deployment.stop(sink);
                    deployment.eventually(() -> assertThat(deployment
                                    .request("DELETE", sink + "/offsets", null)
                                    .status())
                            .isEqualTo(200));
                    deployment.resume(sink);
                });
            case NODE_KILLED -> {
                node.kill();
                burst();
                node.start();
            }
            case MAJORITY_LOST ->
                cluster.answeringAlone(cluster.nodes().indexOf(node), () -> {
                    burst();
                    deployment.eventually(
                            () -> assertThat(Topics.committed(single.name())).isEqualTo(sent));
                    assertThat(Topics.committed(replicated.name())).isLessThan(sent);
                });
            case NODE_FROZEN -> {
                node.freeze();
                burst();
                await().during(Duration.ofSeconds(7)).until(() -> true);
                cluster.giveUpOn(node);
                node.thaw();
            }
            case SINGLE_NODE_KILLED -> CouchDb.shared().restart();
        }
    }

    /** The kill comes once the sink is seen to write a burst whose offsets it has yet to commit. */
    private void killDuringWrites() {
        awaitCommitted();
        Map<String, String> before = bodies(single);
        List<String> quiet = KEYS.subList(CONTESTED.size(), KEYS.size());
        for (int round = 0; round < 20; round++) {
            send(quiet);
        }
        await().atMost(Deployment.PATIENCE).pollInterval(Duration.ofMillis(5)).until(() -> {
            Map<String, String> now = bodies(single);
            return quiet.stream().anyMatch(key -> !Objects.equals(now.get(key), before.get(key)));
        });
        send(quiet);
        deployment.worker.kill();
    }

    private void burst() {
        for (int round = 0; round < 5; round++) {
            send(random.ints(100, 0, KEYS.size()).mapToObj(KEYS::get).toList());
        }
    }

    /** A fifth are tombstones. The values repeat, so that some records equal an earlier revision. */
    @SuppressWarnings("FutureReturnValueIgnored") // A lost record would never be committed.
    private void send(List<String> keys) {
        for (String key : keys) {
            String value = random.nextInt(5) == 0 ? null : "{\"n\":" + random.nextInt(8) + "}";
            expected.compute(key, (same, old) -> value);
            producer.send(
                    new ProducerRecord<>(topic, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8)));
            sent++;
        }
        producer.flush();
    }

    private void awaitCommitted() {
        deployment.eventually(
                () -> assertThat(List.of(Topics.committed(single.name()), Topics.committed(replicated.name())))
                        .containsOnly(sent));
    }

    private static Map<String, String> bodies(Database db) {
        Map<String, String> bodies = new TreeMap<>();
        db.documents()
                .forEach((id, document) -> bodies.put(
                        id,
                        ((ObjectNode) document).without(List.of("_id", "_rev")).toString()));
        return bodies;
    }
}
