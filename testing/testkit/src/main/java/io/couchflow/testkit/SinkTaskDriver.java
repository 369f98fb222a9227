// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** Drives a sink task as a worker would, on one partition. It has a reporter if {@code errors.tolerance} is set. */
public class SinkTaskDriver implements SinkTaskContext, AutoCloseable {
    public static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    public static final long TIMESTAMP = 4_000_000_000_000L;

    private static final Duration FREEZE = Duration.ofMillis(3100);

    public final SinkTask task;
    /** By offset. */
    public final Map<Long, Throwable> reported = new TreeMap<>();

    public boolean paused;

    private final Map<String, String> properties;
    private long delivered;

    public SinkTaskDriver(SinkTask task, Map<String, String> base, String... changes) {
        this.task = task;
        this.properties = properties(base, changes);
        task.initialize(this);
        task.start(properties);
    }

    /** Each change is {@code name=value}. */
    public static Map<String, String> properties(Map<String, String> base, String... changes) {
        Map<String, String> all = new HashMap<>(base);
        for (String change : changes) {
            all.put(change.substring(0, change.indexOf('=')), change.substring(change.indexOf('=') + 1));
        }
        return all;
    }

    /** The headers are names and values in turn. */
    public static SinkRecord at(TopicPartition partition, long offset, Object key, Object value, Object... headers) {
        Schema schema = value instanceof Struct struct ? struct.schema() : null;
        SinkRecord record = new SinkRecord(
                partition.topic(),
                partition.partition(),
                null,
                key,
                schema,
                value,
                offset,
                TIMESTAMP,
                TimestampType.CREATE_TIME);
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add((String) headers[i], headers[i + 1], null);
        }
        return record;
    }

    /** Keys and values in turn, in one poll. */
    public void put(Object... keysAndValues) {
        List<SinkRecord> records = new ArrayList<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            records.add(at(ORDERS, delivered++, keysAndValues[i], keysAndValues[i + 1]));
        }
        task.put(records);
    }

    /** Puts the records, and waits until they can be committed. */
    public void write(Object... keysAndValues) {
        put(keysAndValues);
        pollUntil(() -> committed() == delivered);
    }

    public void writeWithHeaders(Object key, Object value, Object... headers) {
        task.put(List.of(at(ORDERS, delivered++, key, value, headers)));
        write();
    }

    /** Gives the task its partition, and then leaves it uncalled for long enough that it may have lost it. */
    public void openAndFreeze() {
        task.open(Set.of(ORDERS));
        Uninterruptibles.sleepUninterruptibly(FREEZE);
    }

    public long committed() {
        return requireNonNull(task.preCommit(Map.of(ORDERS, new OffsetAndMetadata(delivered)))
                        .get(ORDERS))
                .offset();
    }

    /** Polls until the condition holds, or the task throws. */
    public void pollUntil(BooleanSupplier condition) {
        Instant deadline = Instant.now().plusSeconds(90);
        for (put(); !condition.getAsBoolean(); put()) {
            if (Instant.now().isAfter(deadline)) {
                throw new AssertionError("The condition did not come to hold.");
            }
            LockSupport.parkNanos(10_000_000);
        }
    }

    @Override
    public @Nullable ErrantRecordReporter errantRecordReporter() {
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
