// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.testkit.Kafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** Several transforms on one catalog topic of a real broker. */
class SharedCatalogIT {
    private static final String FIRST_RELEASE = """
            {"version":1,"table":"shop","topic":"shop","source":"shop","base":"shop","value":null}
            {"version":1,"table":"shop","column":"named_before","position":0,"role":"field","kind":"number","path":["x"]}
            """;

    private final String topic = "catalog-" + UUID.randomUUID();
    private final Map<String, Object> client =
            Map.of("bootstrap.servers", Kafka.shared().bootstrapServers());
    private final Map<String, String> settings =
            Map.of("catalog.bootstrap.servers", Kafka.shared().bootstrapServers(), "catalog.topic", topic);

    private FlattenDocument<SinkRecord> task() {
        FlattenDocument<SinkRecord> transform = new FlattenDocument<>();
        transform.configure(settings);
        return transform;
    }

    private static Schema apply(FlattenDocument<SinkRecord> task, int partition, long offset, String json) {
        return task.apply(new SinkRecord("shop", partition, null, "a", null, json.replace('\'', '"'), offset))
                .valueSchema();
    }

    @Test
    void aTaskThatGetsAPartitionBackKnowsTheColumnsFilledMeanwhile() {
        try (var first = task();
                var second = task()) {
            Schema before = apply(first, 0, 0, "{'x':1}");
            assertThat(apply(first, 0, 1, "{}")).isSameAs(before);

            apply(second, 0, 2, "{'x':1,'phone':'555'}");
            assertThat(apply(first, 0, 3, "{'x':1}").field("phone")).isNotNull();

            apply(second, 1, 0, "{'fax':'555'}");
            assertThat(apply(first, 1, 1, "{'x':1}").field("fax")).isNotNull();
        }
    }

    @Test
    void aTopicOfTheFirstReleaseGoesOnWithItsNamesAndMayNotBeCompacted() throws Exception {
        try (Admin admin = Admin.create(client);
                var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            Map<String, String> forEver =
                    Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1");
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(forEver)))
                    .all()
                    .get();
            for (String entry : FIRST_RELEASE.lines().toList()) {
                producer.send(new ProducerRecord<>(topic, entry)).get();
            }
            try (var task = task()) {
                assertThat(apply(task, 0, 0, "{'x':1,'y':2}").fields())
                        .map(Field::name)
                        .endsWith("named_before", "y");
            }

            AlterConfigOp compact = new AlterConfigOp(new ConfigEntry("cleanup.policy", "compact"), OpType.SET);
            ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
            admin.incrementalAlterConfigs(Map.of(resource, List.of(compact)))
                    .all()
                    .get();
            awaitThat(() -> admin.describeConfigs(List.of(resource))
                    .all()
                    .get()
                    .get(resource)
                    .get("cleanup.policy")
                    .value()
                    .equals("compact"));
            try (var task = task()) {
                assertThatThrownBy(() -> apply(task, 0, 0, "{}"))
                        .isInstanceOf(Error.class)
                        .hasMessageContaining("back to delete");
            }
            assertThatThrownBy(() -> {
                        try (Catalog catalog = new CatalogTopic(topic, client).openExisting()) {
                            catalog.catchUp();
                        }
                    })
                    .hasMessageContaining("back to delete");
        }
    }

    @Test
    void aNewTopicIsCompactedAndNoTwoEntriesShareAKey() throws Exception {
        try (var task = task();
                Admin admin = Admin.create(client);
                var consumer = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer())) {
            apply(task, 0, 0, "{'x':1,'y':2}");
            ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
            assertThat(admin.describeConfigs(List.of(resource))
                            .all()
                            .get()
                            .get(resource)
                            .get("cleanup.policy")
                            .value())
                    .isEqualTo("compact");
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.seekToBeginning(consumer.assignment());
            assertThat(consumer.poll(Duration.ofMinutes(1)))
                    .map(ConsumerRecord::key)
                    .hasSize(3)
                    .doesNotContainNull()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aTopicThatWasMadeAnewIsNotReadFromTheMiddle() throws Exception {
        try (var early = task();
                var late = task();
                Admin admin = Admin.create(client)) {
            apply(early, 0, 0, "{'x':1}");
            admin.deleteTopics(List.of(topic)).all().get();
            awaitThat(() -> !admin.listTopics().names().get().contains(topic));
            apply(late, 0, 0, "{'a':1,'b':1,'c':1}");

            assertThatThrownBy(() -> apply(early, 0, 1, "{'z':1}"))
                    .isInstanceOf(Error.class)
                    .hasMessageContaining("were deleted");
        }
    }

    /** The broker hears of a change a moment after the controller has made it. */
    private static void awaitThat(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1)).until(condition);
    }

    @Test
    void tasksThatClaimAtOnceAgreeOnEveryColumn() throws Exception {
        List<String> values = List.of("1", "'text'", "true");
        ExecutorService threads = Executors.newFixedThreadPool(values.size());
        List<Callable<Schema>> claims = Lists.transform(values, value -> () -> {
            try (var task = task()) {
                Schema schema = null;
                for (int i = 0; i < 20; i++) {
                    schema = apply(task, 0, i, "{'f" + i + "':" + value + ",'F" + i + "':" + value + "}");
                }
                return schema;
            }
        });
        List<Future<Schema>> seen = threads.invokeAll(claims);
        threads.shutdown();
        try (var later = task()) {
            List<Field> all = apply(later, 0, 0, "{}").fields();
            assertThat(all).hasSize(2 + 20 * 2 * values.size());
            for (Future<Schema> schema : seen) {
                assertThat(all).startsWith(schema.get().fields().toArray(Field[]::new));
            }
        }
    }
}
