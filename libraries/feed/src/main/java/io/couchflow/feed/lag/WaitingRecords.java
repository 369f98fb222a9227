// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import io.couchflow.feed.Lag;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the first record that waits in a partition. Its time says how old a sink's data is. There may be none, since
 * transaction markers and aborted records have offsets too, which no sink ever commits.
 */
final class WaitingRecords implements AutoCloseable {
    private static final Duration BUDGET = Duration.ofSeconds(3);
    private static final Duration POLL_WAIT = Duration.ofMillis(100);
    private static final long UNREADABLE = 0;

    private record Start(TopicPartition partition, long offset) {}

    /** @param time the first record's, or null if there is none before the end */
    private record Finding(long end, @Nullable Long time) {}

    private final Map<String, Object> settings;
    /** A consumer logs each seek, so an offset is looked at once. */
    private final Cache<Start, Finding> findings = CacheBuilder.newBuilder()
            .maximumSize(50_000)
            .expireAfterAccess(Duration.ofMinutes(10))
            .build();

    private @Nullable Consumer<byte[], byte[]> consumer;

    WaitingRecords(Map<String, Object> client) {
        settings = new HashMap<>(client);
        settings.keySet().removeIf(name -> name.startsWith("group.") || name.equals("client.id"));
        settings.putAll(Map.of(
                "isolation.level", "read_committed",
                "enable.auto.commit", "false",
                "allow.auto.create.topics", "false",
                "auto.offset.reset", "earliest",
                "max.partition.fetch.bytes", "16384",
                "fetch.max.wait.ms", "100"));
    }

    /** Takes lags that are counted in offsets. One whose partition cannot be read in time stays as it is. */
    synchronized Map<TopicPartition, Lag> refine(Map<TopicPartition, Lag> lags) {
        Map<TopicPartition, Lag> unread = new HashMap<>(Maps.filterEntries(
                lags, lag -> lag.getValue().count() > 0 && find(lag.getKey(), lag.getValue()) == null));
        if (!unread.isEmpty()) {
            try {
                read(unread);
            } catch (KafkaException refused) {
                unread.forEach((partition, lag) -> note(partition, lag, UNREADABLE));
            }
        }
        return Maps.toMap(lags.keySet(), partition -> refined(partition, requireNonNull(lags.get(partition))));
    }

    private Lag refined(TopicPartition partition, Lag lag) {
        Finding found = find(partition, lag);
        if (found == null) {
            return lag;
        }
        return found.time() == null ? Lag.exactly(0) : new Lag(lag.count(), false, lag.end(), found.time());
    }

    /** Removes the partitions that it has read. */
    private void read(Map<TopicPartition, Lag> unread) {
        if (consumer == null) {
            consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }
        Consumer<byte[], byte[]> reader = consumer;
        reader.assign(unread.keySet());
        reader.resume(unread.keySet());
        unread.forEach((partition, lag) -> reader.seek(partition, lag.end() - lag.count()));
        long deadline = System.nanoTime() + BUDGET.toNanos();
        while (!unread.isEmpty() && System.nanoTime() - deadline < 0) {
            ConsumerRecords<byte[], byte[]> polled = reader.poll(POLL_WAIT);
            Map.copyOf(unread).forEach((partition, lag) -> {
                List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
                if (!records.isEmpty() || reader.position(partition) >= lag.end()) {
                    note(
                            partition,
                            lag,
                            records.isEmpty() ? null : records.get(0).timestamp());
                    reader.pause(List.of(partition));
                    unread.remove(partition);
                }
            });
        }
    }

    private void note(TopicPartition partition, Lag lag, @Nullable Long time) {
        findings.put(new Start(partition, lag.end() - lag.count()), new Finding(lag.end(), time));
    }

    private @Nullable Finding find(TopicPartition partition, Lag lag) {
        Finding found = findings.getIfPresent(new Start(partition, lag.end() - lag.count()));
        return found != null && lag.count() > 0 && (found.time() != null || found.end() == lag.end()) ? found : null;
    }

    @Override
    public synchronized void close() {
        if (consumer != null) {
            consumer.close();
        }
    }
}
