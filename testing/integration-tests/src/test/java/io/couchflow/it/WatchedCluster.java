// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.JmxExporter;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.SyncGateway;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Two workers with a healthy pipeline, on servers of their own, so that a test may freeze them. */
final class WatchedCluster implements AutoCloseable {
    /** Whether every setting about time is as it is shipped. The workers then run under the JMX exporter. */
    static final boolean REAL_TIME = Boolean.getBoolean("couchflow.slow");

    static final String GATEWAY = "gateway <i>";

    final Kafka kafka;
    final CouchDb couch;
    final List<JmxExporter> exporters = List.of(new JmxExporter(), new JmxExporter());
    final List<ConnectWorker> workers;
    final Database shop;
    final Database quiet;
    final GatewayDatabase gateway = SyncGateway.shared().createDatabase();
    final String jdbcUrl = Postgres.shared().createDatabase();

    WatchedCluster() {
        CompletableFuture<CouchDb> starting = CompletableFuture.supplyAsync(CouchDb::start);
        kafka = Kafka.start();
        workers = exporters.parallelStream().map(this::worker).toList();
        couch = starting.join();
        shop = couch.createDatabase("shop", 1);
        quiet = couch.createDatabase("quiet", 1);
        Stream.of(shop, quiet).forEach(database -> database.put("{\"_id\":\"a\",\"n\":1}"));
        gateway.grant("red");
        gateway.put("a", "red");
        deploy(
                "couchdb",
                "couchdb-source",
                Map.of(
                        "couchdb.url", couch.url(),
                        "couchdb.username", couch.username(),
                        "couchdb.password", couch.password(),
                        "couchdb.databases", "shop, quiet"),
                "couchdb.timeout");
        deploy(
                GATEWAY,
                "sync-gateway-source",
                Map.of(
                        "syncgateway.url",
                        SyncGateway.shared().url(),
                        "syncgateway.username",
                        GatewayDatabase.USER,
                        "syncgateway.password",
                        GatewayDatabase.PASSWORD,
                        "syncgateway.keyspaces",
                        gateway.name(),
                        "topic.prefix",
                        "couch_"),
                "syncgateway.timeout");
        Map<String, String> sink = shipped("postgresql-sink");
        sink.put("connection.url", jdbcUrl);
        sink.put("connection.username", Postgres.shared().username());
        sink.put("connection.password", Postgres.shared().password());
        workers.get(0).deploy("postgresql", sink);
    }

    private ConnectWorker worker(JmxExporter exporter) {
        Map<String, String> settings = new HashMap<>(Map.of("group.id", "watched"));
        // A worker gives up its tasks when it has not reached a broker for this long.
        settings.put("session.timeout.ms", "10000");
        if (!REAL_TIME) {
            return Workers.start(KafkaRelease.NEWEST, kafka, settings, Map.of());
        }
        settings.putAll(Map.of("offset.flush.interval.ms", "60000", "consumer.session.timeout.ms", "45000"));
        return Workers.start(
                KafkaRelease.NEWEST,
                kafka,
                settings,
                exporter.environment(TroubledCluster.MONITORING.resolve("jmx-exporter.yml")));
    }

    private void deploy(String name, String payload, Map<String, String> settings, String timeout) {
        Map<String, String> config = shipped(payload);
        config.putAll(settings);
        if (!REAL_TIME) {
            config.putAll(Map.of(timeout, "3s", "heartbeat.interval", "1s"));
        }
        workers.get(0).deploy(name, config);
    }

    private Map<String, String> shipped(String payload) {
        Map<String, String> config = Project.config(payload);
        config.replaceAll((name, value) -> name.endsWith("bootstrap.servers") ? kafka.bootstrapServers() : value);
        return config;
    }

    @Override
    public void close() {
        try (kafka;
                couch;
                gateway) {
            workers.forEach(ConnectWorker::close);
        }
    }
}
