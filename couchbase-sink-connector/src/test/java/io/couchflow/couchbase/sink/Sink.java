// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.ORDERS;
import static io.couchflow.couchbase.sink.Records.at;
import static io.couchflow.couchbase.sink.Records.properties;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A task, driven as a worker would drive it, on one partition. */
final class Sink implements SinkTaskContext, AutoCloseable {
    final CouchbaseSinkTask task = new CouchbaseSinkTask();
    final Map<Long, Throwable> reported = new TreeMap<>();
    boolean paused;

    private final Map<String, String> properties;
    private long delivered;

    Sink(Map<String, String> cluster, String... settings) {
        properties = properties(cluster, settings);
        task.initialize(this);
        task.start(properties);
    }

    /** Keys and values in turn, in one poll. */
    void put(Object... keysAndValues) {
        List<SinkRecord> records = new ArrayList<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            records.add(at(ORDERS, delivered + records.size(), keysAndValues[i], keysAndValues[i + 1]));
        }
        task.put(records);
        delivered += records.size();
    }

    long committed() {
        return task.preCommit(Map.of(ORDERS, new OffsetAndMetadata(delivered)))
                .get(ORDERS)
                .offset();
    }

    /** Polls until the condition holds, or the task throws. */
    void pollUntil(BooleanSupplier condition) {
        await().atMost(Duration.ofSeconds(90))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> {
                    put();
                    return condition.getAsBoolean();
                });
    }

    void write(Object... keysAndValues) {
        put(keysAndValues);
        pollUntil(() -> committed() == delivered);
    }

    @Override
    public ErrantRecordReporter errantRecordReporter() {
        if (!properties.containsKey("errors.tolerance")) {
            return null;
        }
        return (record, error) -> {
            reported.put(record.kafkaOffset(), error);
            return CompletableFuture.completedFuture(null);
        };
    }

    @Override
    public Map<String, String> configs() {
        return properties;
    }

    @Override
    public Set<TopicPartition> assignment() {
        return Set.of(ORDERS);
    }

    @Override
    public void pause(TopicPartition... partitions) {
        paused = true;
    }

    @Override
    public void resume(TopicPartition... partitions) {
        paused = false;
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void offset(TopicPartition partition, long offset) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void timeout(long timeoutMs) {}

    @Override
    public void requestCommit() {}

    @Override
    public void close() {
        task.stop();
    }
}
