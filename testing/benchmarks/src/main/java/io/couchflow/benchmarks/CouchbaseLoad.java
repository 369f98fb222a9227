// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.couchbase.mock.memcached.Item;
import com.google.common.util.concurrent.Futures;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.MockCouchbase;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Records of about 220 bytes in a topic of one partition, and how to tell that a bucket has them all. */
final class CouchbaseLoad {
    private static final int HOT_KEYS = 5;

    final String topic;
    final int records;
    private final boolean hot;

    /** @param hot whether every fifth record goes to one of five keys */
    CouchbaseLoad(Cluster cluster, int records, boolean hot) throws Exception {
        this.topic = cluster.newTopic("documents") + "documents";
        this.records = records;
        this.hot = hot;
        Map<String, Object> settings =
                Map.of("bootstrap.servers", Kafka.shared().bootstrapServers(), "batch.size", 262_144);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
            IntStream.range(0, records)
                    .mapToObj(i -> producer.send(new ProducerRecord<>(topic, key(i), value(i))))
                    .toList()
                    .forEach(Futures::getUnchecked);
        }
    }

    String key(int number) {
        return isHot(number) ? "hot-" + number / 5 % HOT_KEYS : "order-" + number;
    }

    byte[] value(int number) {
        return ("{\"note\":\"" + "x".repeat(160) + "\",\"number\":" + number + ",\"total\":12.5,\"type\":\"order\"}")
                .getBytes(UTF_8);
    }

    /** Whether every key is there, and each hot one holds its last record. */
    boolean isIn(MockCouchbase mock) {
        return mock.items().size() == documents()
                && IntStream.range(records - 5 * HOT_KEYS, records)
                        .filter(this::isHot)
                        .allMatch(last -> {
                            Item item = mock.item(key(last));
                            return item != null && new String(item.getValue(), UTF_8).contains(":" + last + ",");
                        });
    }

    int documents() {
        return hot ? records - records / 5 + HOT_KEYS : records;
    }

    private boolean isHot(int number) {
        return hot && number % 5 == 4;
    }
}
