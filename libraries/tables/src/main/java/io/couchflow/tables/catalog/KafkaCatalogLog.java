// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A catalog's log in a Kafka topic of one partition.
 *
 * <p>Each record has a random key, so compaction removes none. With a key taken from the entry, it would keep the later
 * of two equal claims, and so change who won a race.
 */
final class KafkaCatalogLog implements CatalogLog {
    private final CatalogTopic topic;
    private final CatalogRetry retry;
    private final boolean compacted;
    private final TopicPartition partition;
    private final KafkaConsumer<String, String> consumer;
    private final @Nullable KafkaProducer<String, String> producer;

    private @Nullable ConsumerRecord<String, String> lastRead;
    private long nextOffset;

    KafkaCatalogLog(CatalogTopic topic, CatalogRetry retry, boolean writable, boolean compacted) {
        this.topic = topic;
        this.retry = retry;
        this.compacted = compacted;
        this.partition = new TopicPartition(topic.name(), 0);
        this.consumer = new KafkaConsumer<>(topic.readerSettings(), new StringDeserializer(), new StringDeserializer());
        consumer.assign(List.of(partition));
        // A new leader may refuse a producer's first request and take its second. The first is then refused for good.
        Map<String, Object> writing = new HashMap<>(topic.client());
        writing.putAll(Map.of("acks", "all", "linger.ms", "0", "max.in.flight.requests.per.connection", "1"));
        if (compacted) {
            // Otherwise a retry could write a key twice.
            writing.put("enable.idempotence", "true");
        }
        this.producer = writable ? new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer()) : null;
    }

    static KafkaCatalogLog openExisting(CatalogTopic topic, boolean writable) {
        KafkaCatalogLog log = CatalogException.translating(
                topic,
                () -> new KafkaCatalogLog(
                        topic, CatalogRetry.NONE, writable, writable && CatalogTopicSetup.prepare(topic, false)));
        try {
            if (log.send(log::isMissing)) {
                throw new CatalogException("The catalog topic " + topic + " does not exist. Check catalog.topic, or"
                        + " start the connector that creates it.");
            }
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** After an outage an entry may be written twice. The second is a claim that lost its race. */
    @Override
    public void append(List<String> entries) {
        KafkaProducer<String, String> writer = producer;
        if (writer == null) {
            throw new CatalogException(
                    "The catalog topic " + topic + " lacks a table or column, and is only read here.");
        }
        send(() -> {
            List<Future<RecordMetadata>> sent = entries.stream()
                    .map(entry -> writer.send(new ProducerRecord<>(
                            topic.name(), 0, UUID.randomUUID().toString(), entry)))
                    .toList();
            for (Future<RecordMetadata> entry : sent) {
                entry.get();
            }
            return sent;
        });
    }

    @Override
    public List<String> readNew() {
        return send(() -> {
            try {
                return endOffset() == nextOffset ? List.of() : readToEnd();
            } catch (OffsetOutOfRangeException e) {
                throw entriesLost();
            } catch (TimeoutException e) {
                // Kafka's clients wait for a deleted topic as they do for a broker.
                throw isMissing() ? entriesLost() : e;
            }
        });
    }

    /** Starts at the last known record, to detect a topic that was deleted and created again. */
    private List<String> readToEnd() {
        long from = lastRead == null ? 0 : lastRead.offset();
        consumer.seek(partition, from);
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        while (consumer.position(partition) < endOffset()) {
            consumer.poll(Duration.ofSeconds(1)).forEach(records::add);
        }
        if (records.isEmpty()
                || records.get(0).offset() != from
                || (lastRead != null && records.get(0).timestamp() != lastRead.timestamp())) {
            throw entriesLost();
        }
        if (compacted && records.stream().anyMatch(record -> record.key() == null)) {
            throw new CatalogException("The catalog topic " + topic + " has entries without a key, which compaction"
                    + " deletes. Set its cleanup.policy back to delete, with retention.ms=-1 and retention.bytes=-1.");
        }
        List<String> entries = records.stream()
                .skip(lastRead == null ? 0 : 1)
                .map(record -> String.valueOf(record.value()))
                .toList();
        nextOffset = consumer.position(partition);
        lastRead = records.get(records.size() - 1);
        return entries;
    }

    private long endOffset() {
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    private boolean isMissing() {
        return consumer.partitionsFor(topic.name()).isEmpty();
    }

    private CatalogException entriesLost() {
        return new CatalogException("The catalog topic " + topic + ", or some of its entries, were deleted. Restore the"
                + " topic, or reload the tables with a new catalog.topic.");
    }

    private <T> T send(CatalogException.Request<T> request) {
        return retry.run(() -> CatalogException.translating(topic, request));
    }

    @Override
    public void close() {
        try (consumer) {
            if (producer != null) {
                producer.close(Duration.ofSeconds(1));
            }
        }
    }
}
