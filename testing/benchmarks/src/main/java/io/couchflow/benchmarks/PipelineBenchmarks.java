// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** CouchDB through a warm worker and a stock JDBC sink into PostgreSQL, from posting the source to the last row. */
final class PipelineBenchmarks {
    private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";
    private static final Map<String, String> WITH_SCHEMAS = Map.of(
            "key.converter",
            JSON,
            "value.converter",
            JSON,
            "key.converter.schemas.enable",
            "true",
            "value.converter.schemas.enable",
            "true");
    private static final int WARM_UP = 30_000;

    private PipelineBenchmarks() {}

    /** The shipped payloads: raw JSON in the topics, flattened at the sink. */
    static void flattenedAtSink(Bench bench) throws Exception {
        DataSet data = bench.dataSet();
        Map<String, String> source = source(bench, data, "");
        Bench.Round round = compare(bench, "pipeline ", data, source, sink(bench));
        if (bench.cluster().has(Cloudant.CLASS)) {
            Map<String, String> peer = Cloudant.flattening(bench, data);
            peer.putAll(WITH_SCHEMAS);
            Map<String, String> sink = plainSink(bench);
            sink.putAll(Map.of("pk.fields", "_id", "primary.key.fields", "_id"));
            round.against("Cloudant connector", () -> load(bench, peer, sink, data.size()));
        }
    }

    /** What {@code couchflow config} writes for a script and a split. */
    static void withScript(Bench bench) throws Exception {
        Path script = Files.writeString(Files.createTempFile("transform", ".js"), CommandBenchmarks.TRANSFORM);
        DataSet data = bench.dataSet();
        String split = data.split().isEmpty() ? "form,country" : data.split();
        List<Map<String, String>> payloads = Cluster.generated(List.of(
                "--db",
                bench.couch().database(data).name(),
                "--split",
                split,
                "--transform",
                script.toString(),
                "--output",
                "postgresql://postgres@127.0.0.1/postgres"));
        payloads.get(0).put("couchdb.url", bench.couch().url);
        compare(bench, "script-pipeline ", data, payloads.get(0), payloads.get(1));
        Files.delete(script);
    }

    static void flattenedAtSource(Bench bench) throws Exception {
        DataSet data = bench.dataSet();
        Map<String, String> source = source(bench, data, "transforms.flatten.");
        source.putAll(WITH_SCHEMAS);
        source.putAll(Map.of("transforms", "flatten", "transforms.flatten.type", "io.couchflow.smt.FlattenDocument"));
        compare(bench, "source-smt ", data, source, plainSink(bench));
    }

    @CanIgnoreReturnValue
    private static Bench.Round compare(
            Bench bench, String label, DataSet data, Map<String, String> source, Map<String, String> sink)
            throws Exception {
        bench.warmUp(() -> load(bench, source, sink, Math.min(data.size(), WARM_UP)));
        return bench.compare(label + data, bench.drain(data), () -> load(bench, source, sink, data.size()));
    }

    private static Map<String, String> source(Bench bench, DataSet data, String splitter) throws IOException {
        Map<String, String> source = TopicBenchmarks.source(
                bench, Map.of("couchdb.databases", bench.couch().database(data).name()));
        source.put(splitter + "split.field", data.split());
        source.put(splitter + "catalog.bootstrap.servers", Kafka.shared().bootstrapServers());
        return source;
    }

    /** Confluent's if its plugin was given, and otherwise Debezium's. */
    private static Map<String, String> sink(Bench bench) throws IOException {
        boolean confluent = bench.cluster().has("io.confluent.connect.jdbc.JdbcSinkConnector");
        return Cluster.payload(confluent ? "confluent-postgresql-sink.json" : "postgresql-sink.json");
    }

    private static Map<String, String> plainSink(Bench bench) throws IOException {
        Map<String, String> sink = sink(bench);
        sink.keySet().removeIf(name -> name.startsWith("transforms"));
        sink.putAll(WITH_SCHEMAS);
        return sink;
    }

    @CanIgnoreReturnValue
    private static double load(Bench bench, Map<String, String> source, Map<String, String> sink, long rows)
            throws Exception {
        Cluster cluster = bench.cluster();
        String prefix = cluster.newPrefix();
        try (BenchmarkTarget store = new BenchmarkTarget("postgresql")) {
            Map<String, String> config = new HashMap<>(sink);
            config.putAll(Map.of(
                    "topics.regex", prefix + ".*",
                    "connection.url", config.getOrDefault("connection.url", "").replaceFirst("^[^?]*", store.jdbcUrl),
                    "connection.password", Postgres.shared().password()));
            cluster.worker.deploy(prefix + "sink", config);
            cluster.worker.awaitRunning(prefix + "sink");
            try {
                return cluster.time(prefix, source, "rows", () -> {
                    cluster.requireAlive(prefix + "sink");
                    // Counting rows takes the database's time, so it waits for the source to finish.
                    return cluster.records(prefix) >= rows && store.rows(prefix) >= rows;
                });
            } finally {
                cluster.worker.delete(prefix + "sink");
            }
        }
    }
}
