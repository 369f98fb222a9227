// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.tables.catalog.CatalogTopic;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads topics up to where they ended when it was made. It is connected only during a call, and throws Kafka's exceptions. */
final class TopicReader {
    private final Map<String, Object> client;
    private final Map<TopicPartition, Long> starts;
    private final Map<TopicPartition, Long> ends;
    private final Map<TopicPartition, Long> positions;

    /** A topic that does not exist is left out. One that the login may not see is refused. */
    TopicReader(CatalogTopic brokers, Collection<String> topics, IsolationLevel isolation) {
        this.client = settings(brokers, isolation);
        // The last stable offset would hide committed records behind another task's open transaction.
        try (var consumer = consumer(settings(brokers, IsolationLevel.READ_UNCOMMITTED))) {
            List<TopicPartition> partitions = new ArrayList<>();
            for (String topic : topics) {
                consumer.partitionsFor(topic)
                        .forEach(partition -> partitions.add(new TopicPartition(topic, partition.partition())));
            }
            this.starts = consumer.beginningOffsets(partitions);
            this.ends = consumer.endOffsets(partitions);
        }
        this.positions = new HashMap<>(starts);
    }

    static List<String> matching(CatalogTopic brokers, Pattern names) {
        try (var consumer = consumer(settings(brokers, IsolationLevel.READ_UNCOMMITTED))) {
            return consumer.listTopics().keySet().stream()
                    .filter(names.asMatchPredicate())
                    .toList();
        }
    }

    /** Those that exist. */
    Set<String> topics() {
        Set<String> topics = new TreeSet<>();
        starts.keySet().forEach(partition -> topics.add(partition.topic()));
        return topics;
    }

    /** How many records retention or an operator has deleted. Compaction does not move a partition's start. */
    long lostRecords() {
        return starts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Reads on for about so long, and says whether all has been read. */
    boolean readOn(Duration time, Consumer<ConsumerRecord<byte[], ByteBuffer>> action) {
        long start = System.nanoTime();
        try (var consumer = consumer(client)) {
            consumer.assign(positions.keySet());
            positions.forEach(consumer::seek);
            while (!positions.isEmpty() && System.nanoTime() - start < time.toNanos()) {
                ConsumerRecords<byte[], ByteBuffer> records = consumer.poll(Duration.ofMillis(20));
                records.forEach(action);
                // Only the partitions that moved, unless none did: a transaction's marker moves one without a record.
                for (TopicPartition partition : records.isEmpty() ? consumer.assignment() : records.partitions()) {
                    long next = consumer.position(partition);
                    positions.replace(partition, next);
                    if (next >= ends.getOrDefault(partition, 0L) && positions.remove(partition) != null) {
                        consumer.pause(List.of(partition));
                    }
                }
            }
        }
        return positions.isEmpty();
    }

    private static Map<String, Object> settings(CatalogTopic brokers, IsolationLevel isolation) {
        Map<String, Object> settings = brokers.readerSettings();
        settings.put("isolation.level", isolation.name().toLowerCase(Locale.ROOT));
        settings.put("default.api.timeout.ms", 10_000);
        settings.put("fetch.max.bytes", 8 << 20);
        // Each holds on to its whole document, which may be megabytes once it is decompressed.
        settings.put("max.poll.records", 10);
        return settings;
    }

    private static KafkaConsumer<byte[], ByteBuffer> consumer(Map<String, Object> settings) {
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteBufferDeserializer());
    }
}
