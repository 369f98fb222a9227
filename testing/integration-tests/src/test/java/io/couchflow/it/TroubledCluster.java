// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.awaitility.Awaitility.await;

import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.JmxExporter;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.MockCouchbase;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A worker under the JMX exporter, with a healthy pipeline and a connector in each kind of trouble. */
final class TroubledCluster implements AutoCloseable {
    static final Path MONITORING = Path.of("../../monitoring");
    static final String FAILED = "failed <i>,a=b";
    static final String HOSTILE_ID = "<img src=x>";
    static final int STUCK_RECORDS = 1500;

    final JmxExporter exporter = new JmxExporter();
    final ConnectWorker worker;
    // One shard each, so that the feeds have the order of the writes. It decides which values drift and overflow.
    final Database shop = CouchDb.shared().createDatabase("watched/a+b$(c)", 1);
    private final Database tooLarge = CouchDb.shared().createDatabase("too-large", 1);
    private final FaultProxy proxy = FaultProxy.start(CouchDb.shared().url());

    private final Deployment deployment;
    private final MockCouchbase mock = MockCouchbase.start();
    /** A broker that never answers. */
    private final ServerSocket silence = new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));

    TroubledCluster(Path folder) throws IOException {
        Map<String, String> environment =
                new HashMap<>(exporter.environment(Files.writeString(folder.resolve("rules.yml"), rules())));
        environment.put("WATCHED_PASSWORD", CouchDb.shared().password());
        environment.put("WATCHED_URL", CouchDb.shared().url());
        worker = Workers.start(KafkaRelease.NEWEST, Map.of(), environment);
        deployment = new Deployment(worker);
        deployHealthyPipeline();
        deployTroubledSources();
        deployCouchbaseSinks();
        deployCouchDbSink();
    }

    /** The shipped rules, and one that shows what the worker's own registry holds. */
    private static String rules() throws IOException {
        return Files.readString(MONITORING.resolve("jmx-exporter.yml"))
                        .replace("  - couchflow:*\n", "  - couchflow:*\n  - kafka.connect:type=plugins,*\n")
                + "  - {pattern: 'kafka.connect<type=plugins, connector=(\\w+),.*><>([a-z-]+-total):', name: plugins_$2, type: COUNTER, labels: {connector: $1}}\n";
    }

    /** Its address and its password are known only to the worker. */
    private void deployHealthyPipeline() {
        shop.put("{\"_id\":\"gone\"}");
        shop.delete("gone");
        shop.put("{\"_id\":\"a\",\"price\":1}");
        shop.put("{\"_id\":\"b\",\"price\":true,\"x\":1,\"y\":2}");
        Map<String, String> source = deployment.couchDbSource(shop);
        source.putAll(Map.of("couchdb.url", "${env:WATCHED_URL}", "couchdb.password", "${env:WATCHED_PASSWORD}"));
        worker.deploy("shop", source);
        Map<String, String> sink = deployment.postgresqlSink(Postgres.shared().createDatabase());
        sink.putAll(Map.of("tasks.max", "1", "transforms.flatten.max.columns", "2"));
        worker.deploy("postgresql", sink);
    }

    private void deployTroubledSources() {
        tooLarge.put("{\"_id\":\"" + HOSTILE_ID + "\",\"text\":\"" + "x".repeat(2000) + "\"}");
        tooLarge.put("{\"_id\":\"next\"}");
        deploySource(FAILED, Map.of("max.record.bytes", "1500"));
        deploySource(
                "lagging",
                Map.of(
                        "batch.size",
                        "1",
                        "heartbeat.interval",
                        "1s",
                        "producer.override.bootstrap.servers",
                        "127.0.0.1:" + silence.getLocalPort()));
        deploySource("stalled", Map.of("couchdb.url", proxy.url(), "couchdb.timeout", "10s"));
        deployDoubtedSource();
        worker.awaitFailure(FAILED);
        // A task is running before its first request. This one is to stall once it has caught up.
        await().atMost(Deployment.PATIENCE)
                .until(() -> proxy.requests().stream().anyMatch(request -> request.contains("longpoll")));
        proxy.always(request -> true, Fault.reply(503, "{}", Map.of()));
    }

    /** It is asked to reconcile, and knows no brokers from which to read its topics. */
    private void deployDoubtedSource() {
        deploySource("doubted", Map.of("heartbeat.interval", "1s"));
        worker.awaitRunning("doubted");
        deployment.stop("doubted");
        Map<String, Object> offset = Map.of(
                "partition", Map.of("database", tooLarge.name()), "offset", Map.of("seq", "0", "reconcile", "gone"));
        deployment.request("PATCH", "doubted/offsets", Map.of("offsets", List.of(offset)));
        deployment.resume("doubted");
    }

    private void deploySource(String name, Map<String, String> settings) {
        Map<String, String> source = deployment.couchDbSource(tooLarge);
        source.keySet().removeIf(setting -> setting.matches("split.field|catalog\\..*"));
        source.put("topic.prefix", "troubled_");
        source.putAll(settings);
        worker.deploy(name, source);
    }

    /** The first writes one record, finds one expired and one bad. Couchbase then stops taking the second's. */
    private void deployCouchbaseSinks() {
        try (CouchbaseTopic healthy = new CouchbaseTopic(deployment, mock, 1);
                CouchbaseTopic stuck = new CouchbaseTopic(deployment, mock, 1)) {
            healthy.send("kept", "{}");
            healthy.send("expired", "{}", "ttl", "2001-01-01T00:00:00Z");
            healthy.send(null, "{}");
            worker.deploy("couchbase", healthy.sink("couchbase-sink", "tasks.max", "1", "ttl.header", "ttl"));
            stuck.sendChanges(new Random(1), STUCK_RECORDS, 5);
            healthy.awaitCommitted();
            mock.fail(CommandCode.SET, ErrorCode.ETMPFAIL, -1);
            worker.deploy(
                    "stuck",
                    stuck.sink(
                            "couchbase-sink",
                            "tasks.max",
                            "1",
                            "buffer.bytes",
                            "1",
                            "consumer.override.max.poll.records",
                            "1"));
        }
    }

    /** It writes one record, finds one unchanged and one bad. */
    private void deployCouchDbSink() {
        String topic = "to_couchdb";
        Topics.create(topic, 1, Map.of());
        Topics.send(topic, "new", "{}");
        Topics.send(topic, "stored", "{}");
        Topics.send(topic, "bad", "[]");
        Database db = CouchDb.shared().createDatabase();
        db.put("{\"_id\":\"stored\"}");
        Map<String, String> sink = deployment.couchDbSink(topic, CouchDb.shared(), db);
        sink.put("tasks.max", "1");
        worker.deploy("couchdb", sink);
    }

    @Override
    public void close() throws IOException {
        try (silence;
                mock;
                proxy;
                worker) {
            shop.drop();
            worker.checkForPasswords();
        }
    }
}
