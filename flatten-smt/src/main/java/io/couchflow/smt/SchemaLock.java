// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.CatalogTopic;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Lets one of a sink's tasks at a time write a batch that may create or alter a table. Debezium's sink reads a table's
 * columns and then adds those that are missing, and fails if another task has added one in between.
 *
 * <p>The lock is the catalog topic's one partition, in a consumer group. Its holder does not rejoin the group, so no
 * rebalance ends until it has left, or died.
 */
final class SchemaLock implements AutoCloseable {
    private static final Duration ATTEMPT = Duration.ofMinutes(1);
    private static final long CHECK_MILLIS = 10;

    private final CatalogTopic topic;
    private final CatalogRetry retry;
    private final KafkaConsumer<byte[], byte[]> member;
    private final ScheduledExecutorService releases =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("couchflow-schema-lock")
                    .build());
    /** By the topic and the schema's name, since a table's rows and its marks of deletion differ in theirs. */
    private final Map<List<String>, Schema> lastSchemas = new HashMap<>();

    /** Null unless the lock is held. */
    private @Nullable Future<?> release;

    SchemaLock(String group, CatalogTopic topic, CatalogRetry retry) {
        this.topic = topic;
        this.retry = retry;
        Map<String, Object> settings = topic.readerSettings();
        settings.put("group.id", group);
        settings.put("group.protocol", "classic");
        settings.put("partition.assignment.strategy", RangeAssignor.class.getName());
        settings.put("auto.offset.reset", "latest");
        // A waiting member learns from its next heartbeat that the holder has left.
        settings.putIfAbsent("heartbeat.interval.ms", "200");
        this.member =
                send(() -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** Takes the lock if this task's sink has not had the record's schema yet. Call it on the task's thread. */
    void before(ConnectRecord<?> row) {
        Schema schema = row.valueSchema();
        if (schema != null && !schema.equals(lastSchemas.put(List.of(row.topic(), schema.name()), schema))) {
            acquire(Thread.currentThread());
        }
    }

    private synchronized void acquire(Thread task) {
        if (release == null) {
            send(this::join);
            release = releases.scheduleWithFixedDelay(
                    () -> releaseIfWritten(task), CHECK_MILLIS, CHECK_MILLIS, MILLISECONDS);
        }
    }

    private boolean join() {
        member.subscribe(List.of(topic.name()));
        Stopwatch waited = Stopwatch.createStarted();
        while (member.assignment().isEmpty()) {
            if (waited.elapsed().compareTo(ATTEMPT) > 0) {
                throw new TimeoutException("another task has held " + FlattenSettings.LOCK_GROUP
                        + " for a minute, or the brokers do not answer");
            }
            member.poll(Duration.ofMillis(CHECK_MILLIS));
        }
        return true;
    }

    /**
     * Connect does not tell a transform when the sink has written a batch, and there may be no next record. But a task
     * has one thread, which polls for more records only after the write.
     */
    private synchronized void releaseIfWritten(Thread task) {
        if (release != null && isPolling(task.getStackTrace())) {
            release.cancel(false);
            release = null;
            member.unsubscribe();
        }
    }

    /** The catalog's own consumer polls on that thread too. */
    private static boolean isPolling(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                        .anyMatch(frame -> frame.getClassName().equals(KafkaConsumer.class.getName())
                                && frame.getMethodName().equals("poll"))
                && Arrays.stream(stack)
                        .noneMatch(frame -> frame.getClassName().equals(CatalogTransform.class.getName()));
    }

    @CanIgnoreReturnValue
    private <T> T send(CatalogException.Request<T> request) {
        return retry.run(() -> CatalogException.translating(topic, request));
    }

    @Override
    public synchronized void close() {
        release = null;
        releases.shutdown();
        member.close();
    }
}
