// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.couchbase.client.java.AsyncCollection;
import com.couchbase.client.java.Bucket;
import com.couchbase.client.java.codec.RawJsonTranscoder;
import com.couchbase.client.java.kv.UpsertOptions;
import io.couchflow.testkit.MockCouchbase;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A topic into Couchbase's mock, which runs in this JVM, beside a bare SDK loop and Couchbase's own sink. Each is timed
 * from its first stored document to its last, on a warm worker with one task.
 */
final class CouchbaseSinkBenchmark implements Benchmark {
    private static final String OFFICIAL = "com.couchbase.connect.kafka.CouchbaseSinkConnector";
    /** As the sink's default. */
    private static final int IN_FLIGHT = 1024;
    /** A run that takes longer is cut short, and its rate is that of the part that it stored. */
    private static final int LIMIT_SECONDS = 30;

    private interface Run {
        double recordsPerSecond(MockCouchbase mock) throws Exception;
    }

    private int connectors;

    @Override
    public void run(Bench bench) throws Exception {
        Cluster cluster = bench.cluster();
        CouchbaseLoad distinct = new CouchbaseLoad(cluster, bench.documents, false);
        CouchbaseLoad hot = new CouchbaseLoad(cluster, bench.documents, true);
        Map<String, Run> runs = new LinkedHashMap<>();
        runs.put("bare SDK loop", mock -> bareLoop(mock, distinct));
        runs.put("sink", mock -> deploy(cluster, ours(mock), mock, distinct));
        runs.put("sink, hot keys", mock -> deploy(cluster, ours(mock), mock, hot));
        if (cluster.worker
                .request("GET", "/connector-plugins", null)
                .body()
                .findValuesAsText("class")
                .contains(OFFICIAL)) {
            runs.put("official sink", mock -> deploy(cluster, official(mock), mock, distinct));
            runs.put("official sink, hot keys", mock -> deploy(cluster, official(mock), mock, hot));
        }
        measure(runs, Duration.ZERO, 1);
        for (int millis : List.of(0, 2)) {
            measure(runs, Duration.ofMillis(millis), bench.rounds)
                    .forEach((name, rates) -> Bench.print(
                            "%-36s %,7.0f records/s (%,.0f to %,.0f)",
                            name + " +" + millis + " ms", rates[rates.length / 2], rates[0], rates[rates.length - 1]));
        }
    }

    /** Takes the runs in turn, each on an empty bucket. Returns each one's rates, sorted. */
    private static Map<String, double[]> measure(Map<String, Run> runs, Duration latency, int rounds) throws Exception {
        Map<String, double[]> rates = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, Run> run : runs.entrySet()) {
                try (MockCouchbase mock = MockCouchbase.start(latency)) {
                    rates.computeIfAbsent(run.getKey(), name -> new double[rounds])[round] =
                            run.getValue().recordsPerSecond(mock);
                }
            }
        }
        rates.values().forEach(Arrays::sort);
        return rates;
    }

    private double deploy(Cluster cluster, Map<String, String> config, MockCouchbase mock, CouchbaseLoad load)
            throws InterruptedException {
        String name = "couchbase" + connectors++;
        config.put("topics", load.topic);
        cluster.worker.deploy(name, config);
        try {
            return watch(mock, load);
        } finally {
            cluster.worker.delete(name);
        }
    }

    /** Upserts from memory, with no Kafka and no order. */
    private static double bareLoop(MockCouchbase mock, CouchbaseLoad load) throws InterruptedException {
        try (var sdk = com.couchbase.client.java.Cluster.connect(
                mock.connectionString(), MockCouchbase.BUCKET, mock.password())) {
            Bucket bucket = sdk.bucket(MockCouchbase.BUCKET);
            bucket.waitUntilReady(Duration.ofMinutes(1));
            AsyncCollection collection = bucket.defaultCollection().async();
            UpsertOptions raw = UpsertOptions.upsertOptions()
                    .transcoder(RawJsonTranscoder.INSTANCE)
                    .timeout(Duration.ofSeconds(LIMIT_SECONDS));
            Disposable loop = Flux.range(0, load.records)
                    .flatMap(i -> Mono.fromFuture(collection.upsert(load.key(i), load.value(i), raw)), IN_FLIGHT)
                    .subscribe();
            try {
                return watch(mock, load);
            } finally {
                loop.dispose();
            }
        }
    }

    private static double watch(MockCouchbase mock, CouchbaseLoad load) throws InterruptedException {
        long start = System.nanoTime();
        while (mock.items().isEmpty()) {
            if (Bench.secondsSince(start) > 60) {
                throw new IllegalStateException("Nothing was stored.");
            }
            Thread.sleep(5);
        }
        mock.replyWithoutDelay();
        start = System.nanoTime();
        int before = mock.items().size();
        while (!load.isIn(mock) && Bench.secondsSince(start) < LIMIT_SECONDS) {
            Thread.sleep(10);
        }
        return (double) load.records * (mock.items().size() - before) / load.documents() / Bench.secondsSince(start);
    }

    private static Map<String, String> ours(MockCouchbase mock) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchbase-sink.json");
        config.putAll(mock.settings());
        return config;
    }

    /** Its defaults. It needs JsonConverter, because it would store bytes as base64. */
    private static Map<String, String> official(MockCouchbase mock) throws IOException {
        Map<String, String> config = ours(mock);
        config.put("connector.class", OFFICIAL);
        config.put("couchbase.seed.nodes", config.remove("couchbase.connection.string"));
        config.put("key.converter", "org.apache.kafka.connect.storage.StringConverter");
        config.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
        config.put("value.converter.schemas.enable", "false");
        return config;
    }
}
