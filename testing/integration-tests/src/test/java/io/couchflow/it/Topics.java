// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import io.couchflow.testkit.Kafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The topics of the shared broker, unless another is given, with keys and values as text. */
final class Topics {
    private Topics() {}

    /** The committed records so far, each partition's in order. A missing topic has none. */
    static List<ConsumerRecord<String, String>> read(String topic) {
        return read(Kafka.shared(), topic, IsolationLevel.READ_COMMITTED);
    }

    static List<ConsumerRecord<String, String>> read(Kafka kafka, String topic, IsolationLevel isolation) {
        Map<String, Object> settings = client(kafka);
        settings.put("isolation.level", isolation.name().toLowerCase(Locale.ROOT));
        settings.put("allow.auto.create.topics", false);
        settings.put("auto.offset.reset", "earliest");
        settings.put("fetch.max.wait.ms", 0);
        settings.put("max.poll.records", 100_000);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    /** Waits until the topic has at least so many records, and returns them all. */
    static List<ConsumerRecord<String, String>> awaitRecords(String topic, int count) {
        return await(count + " records on " + topic)
                .atMost(Deployment.PATIENCE)
                .until(() -> read(topic), records -> records.size() >= count);
    }

    /** What compaction would leave: each key's last value, unless that is a tombstone. */
    static Map<String, String> latest(String topic) {
        Map<String, String> latest = new HashMap<>();
        read(topic).forEach(record -> latest.compute(record.key(), (key, old) -> record.value()));
        return latest;
    }

    /** Every key, header and value so far, aborted ones too, with a line for each record. */
    static String text(Kafka kafka, String topic) {
        StringBuilder text = new StringBuilder();
        for (ConsumerRecord<String, String> record : read(kafka, topic, IsolationLevel.READ_UNCOMMITTED)) {
            text.append(record.key()).append('\t');
            record.headers().forEach(header -> text.append(header.key() + "=" + header(record, header.key()) + " "));
            text.append('\t').append(record.value()).append('\n');
        }
        return text.toString();
    }

    /** Null if the record has no such header. */
    static String header(ConsumerRecord<?, ?> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
    }

    static void send(String topic, String key, String value) {
        try (var producer = producer()) {
            Futures.getUnchecked(
                    producer.send(new ProducerRecord<>(topic, key.getBytes(UTF_8), value.getBytes(UTF_8))));
        }
    }

    /** With more requests in flight, a new topic may refuse the first and take the second, which stalls a producer. */
    static KafkaProducer<byte[], byte[]> producer() {
        Map<String, Object> settings = client(Kafka.shared());
        settings.put("max.in.flight.requests.per.connection", 1);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    static void create(String topic, int partitions, Map<String, String> settings) {
        administer(admin -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all());
    }

    static List<String> startingWith(String prefix) {
        return startingWith(Kafka.shared(), prefix);
    }

    static List<String> startingWith(Kafka kafka, String prefix) {
        return administer(kafka, admin -> admin.listTopics().names()).stream()
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }

    static String setting(String topic, String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config config = administer(
                admin -> admin.describeConfigs(List.of(resource)).values().get(resource));
        return config.get(name).value();
    }

    /** The sum of a consumer group's offsets. */
    static long committed(String group) {
        return administer(admin -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .values()
                .stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    /** How many members of a consumer group have a partition of the topic. */
    static long readers(String group, String topic) {
        return describe(group).members().stream()
                .filter(member -> member.assignment().topicPartitions().stream()
                        .anyMatch(partition -> partition.topic().equals(topic)))
                .count();
    }

    static int members(String group) {
        return describe(group).members().size();
    }

    private static ConsumerGroupDescription describe(String group) {
        return administer(admin ->
                admin.describeConsumerGroups(List.of(group)).describedGroups().get(group));
    }

    private static <T> T administer(Function<Admin, KafkaFuture<T>> call) {
        return administer(Kafka.shared(), call);
    }

    private static <T> T administer(Kafka kafka, Function<Admin, KafkaFuture<T>> call) {
        try (Admin admin = Admin.create(client(kafka))) {
            return Futures.getUnchecked(call.apply(admin));
        }
    }

    private static Map<String, Object> client(Kafka kafka) {
        return new HashMap<>(Map.of("bootstrap.servers", kafka.bootstrapServers()));
    }
}
