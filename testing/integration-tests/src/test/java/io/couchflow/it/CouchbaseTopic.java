// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import io.couchflow.testkit.MockCouchbase;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** A topic, the bucket that a sink copies it to, and that sink's consumer group, which has the topic's name. */
final class CouchbaseTopic implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    final String name = "couchbase" + COUNT.incrementAndGet();
    final String deadLetters = name + "-dead";

    private final KafkaProducer<byte[], byte[]> producer = Topics.producer();
    private final Deployment deployment;
    private final MockCouchbase mock;
    private long sent;

    CouchbaseTopic(Deployment deployment, MockCouchbase mock, int partitions) {
        this.deployment = deployment;
        this.mock = mock;
        Topics.create(name, partitions, Map.of());
    }

    /** A shipped sink for this topic and bucket, with further names and values in turn. */
    Map<String, String> sink(String payload, String... settings) {
        Map<String, String> config = Project.config(payload);
        config.putAll(mock.settings());
        config.put("topics", name);
        config.put("consumer.override.group.id", name);
        config.replace("errors.deadletterqueue.topic.name", deadLetters);
        for (int i = 0; i < settings.length; i += 2) {
            config.put(settings[i], settings[i + 1]);
        }
        return config;
    }

    /** The key and the value are text, bytes or null. Headers' names and values follow in turn. */
    RecordMetadata send(Object key, Object value, String... headers) {
        return Futures.getUnchecked(enqueue(key, value, headers));
    }

    /** Writes, each different, and a tenth deletes. */
    void sendChanges(Random random, int count, int keys) {
        IntStream.range(0, count)
                .mapToObj(i -> enqueue("k" + random.nextInt(keys), random.nextInt(10) == 0 ? null : "[" + sent + "]"))
                .toList()
                .forEach(Futures::getUnchecked);
    }

    /** The sum over the partitions. */
    long committed() {
        return Topics.committed(name);
    }

    void awaitCommitted() {
        deployment.eventually(() -> assertThat(committed()).isEqualTo(sent));
    }

    /** How many tasks have partitions. */
    long owners() {
        return Topics.readers(name, name);
    }

    Map<String, String> documents() {
        Map<String, String> documents = new HashMap<>();
        mock.items().forEach((id, item) -> documents.put(id.key, new String(item.getValue(), UTF_8)));
        return documents;
    }

    @Override
    public void close() {
        producer.close();
    }

    private Future<RecordMetadata> enqueue(Object key, Object value, String... headers) {
        var record = new ProducerRecord<>(name, bytes(key), bytes(value));
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add(headers[i], headers[i + 1].getBytes(UTF_8));
        }
        sent++;
        return producer.send(record);
    }

    private static byte[] bytes(Object textOrBytes) {
        return textOrBytes instanceof String text ? text.getBytes(UTF_8) : (byte[]) textOrBytes;
    }
}
