// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** From a write to CouchDB until a consumer has its record, at a steady rate. */
final class LatencyBenchmark implements Benchmark {
    private static final int PER_SECOND = 500;
    /** Single writes at this rate would take most of a small machine's cores for CouchDB alone. */
    private static final int PER_REQUEST = 5;

    private static final int WARM_UP = 20 * PER_SECOND;
    private static final int WRITES = WARM_UP + 20 * PER_SECOND;

    @Override
    public void run(Bench bench) throws Exception {
        Database database = bench.couch().server.createDatabase();
        String prefix = bench.cluster().newTopic(database.name());
        ConnectWorker worker = bench.cluster().worker;
        worker.deploy(
                prefix,
                TopicBenchmarks.source(bench, Map.of("couchdb.databases", database.name(), "topic.prefix", prefix)));
        worker.awaitRunning(prefix);
        ScheduledThreadPoolExecutor writers = new ScheduledThreadPoolExecutor(8);
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", Kafka.shared().bootstrapServers(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(prefix + database.name(), 0)));
            long start = System.nanoTime() + Duration.ofSeconds(1).toNanos();
            List<Future<Long>> writes = new ArrayList<>();
            for (int i = 0; i < WRITES; i += PER_REQUEST) {
                int first = i;
                writes.add(writers.schedule(
                        () -> write(database, first), due(start, i) - System.nanoTime(), TimeUnit.NANOSECONDS));
            }
            long[] arrived = new long[WRITES];
            for (int received = 0; received < WRITES; ) {
                var records = consumer.poll(Duration.ofSeconds(30));
                if (records.isEmpty()) {
                    throw new IllegalStateException("Only " + received + " records came");
                }
                for (ConsumerRecord<String, String> record : records) {
                    arrived[Integer.parseInt(record.key())] = System.nanoTime();
                    received++;
                }
            }
            long[] written = new long[WRITES];
            for (int i = 0; i < WRITES; i++) {
                written[i] = writes.get(i / PER_REQUEST).get();
            }
            report("latency of the write itself", i -> written[i] - due(start, i));
            report("latency, write done to topic", i -> arrived[i] - written[i]);
            report("latency, write due to topic", i -> arrived[i] - due(start, i));
        } finally {
            writers.shutdownNow();
            worker.delete(prefix);
        }
    }

    private static void report(String label, IntToLongFunction nanos) {
        long[] sorted =
                IntStream.range(WARM_UP, WRITES).mapToLong(nanos).sorted().toArray();
        Bench.print(
                "%-44s median %.0f ms   99th percentile %.0f ms",
                label, sorted[sorted.length / 2] / 1e6, sorted[sorted.length * 99 / 100] / 1e6);
    }

    private static long due(long start, int number) {
        return start + (long) number / PER_REQUEST * PER_REQUEST * 1_000_000_000L / PER_SECOND;
    }

    /** Returns when CouchDB acknowledged it. */
    private static long write(Database database, int first) {
        List<String> docs = IntStream.range(first, first + PER_REQUEST)
                .mapToObj(number -> "{\"_id\":\"%d\",\"text\":\"%s\"}".formatted(number, "x".repeat(300)))
                .toList();
        database.write(docs);
        return System.nanoTime();
    }
}
