// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.reconcile.Observation;
import io.couchflow.feed.reconcile.UnreadableCopyException;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Route;
import io.couchflow.testkit.Kafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What a task finds in its own topics, on a real broker. */
class TaskCopyIT {
    private final String prefix = "p" + Long.toHexString(System.nanoTime()) + "_";
    private final String topic = prefix + "shop";
    private final Map<String, Object> client =
            Map.of("bootstrap.servers", Kafka.shared().bootstrapServers());
    private final Map<String, String> config = new HashMap<>(Map.of(
            "topic.prefix",
            prefix,
            "key.converter",
            "StringConverter",
            "catalog.topic",
            prefix + "catalog",
            "catalog.bootstrap.servers",
            Kafka.shared().bootstrapServers()));
    private long acceptedLoss;

    @AutoClose
    private final KafkaProducer<String, String> producer = producer(Map.of());

    @Test
    void theLastCommittedRecordOfEachKeyCountsEvenBehindAnOpenTransaction() throws Exception {
        send(producer, topic, "changed", "{}", "1-a");
        send(producer, topic, "changed", "{}", "2-b");
        send(producer, topic, "deleted", "{}", "1-a");
        send(producer, topic, "deleted", null, "2-b");
        send(producer, topic, "purged", "{}", "1-a");
        send(producer, topic, "purged", null, "", RecordHeaders.PURGED);
        try (KafkaProducer<String, String> other = producer(Map.of("transactional.id", prefix))) {
            other.initTransactions();
            other.beginTransaction();
            send(other, topic, "changed", null, "3-aborted");
            send(producer, topic, "behind", "{}", "1-a");
            FutureTask<List<String>> read = inBackground(copy());
            other.abortTransaction();

            assertThat(read.get()).containsExactly("behind 1-a ROW", "changed 2-b ROW", "deleted 2-b KEPT_ROW");
        }
    }

    @Test
    void itWaitsForTheRecordsThatTheWorkerHasYetToWrite() throws Exception {
        TaskCopy copy = copy();
        Position start = Position.of("0");
        List<SourceRecord> records = new SourceRecords(settings(), null, any -> null)
                .of(new ChangePage("shop", start, start, List.of(Change.purged("a"), Change.purged("a")), true, 0));
        assertThat(new HashSet<>(records))
                .as("as an exactly-once worker keeps them")
                .hasSize(2);
        copy.handedOver(records);
        FutureTask<List<String>> read = new FutureTask<>(() -> rows(copy));
        Thread reader = new Thread(read);
        reader.start();
        await().until(() -> reader.getState() == Thread.State.WAITING);

        send(producer, topic, "late", "{}", "1-a");
        records.forEach(record -> ((TrackedRecord) record).acknowledge(null));

        assertThat(read.get()).containsExactly("late 1-a ROW");
    }

    @Test
    void rowsOfASharedTopicAreFoundByTheirTablesNamesAndTheirKeysJson() throws Exception {
        config.putAll(Map.of(
                "topic.shared",
                "all-dbs",
                "key.converter",
                "JsonConverter",
                "transforms",
                "f",
                "transforms.f.type",
                "io.couchflow.smt.FlattenDocument"));
        config.putAll(Map.of(
                "transforms.f.catalog.topic",
                prefix + "catalog",
                "transforms.f.catalog.bootstrap.servers",
                Kafka.shared().bootstrapServers()));
        String table;
        try (Catalog catalog = new CatalogTopic(prefix + "catalog", client).open()) {
            table = catalog.table(Route.of(prefix + "all-dbs", "order")).name();
        }
        String key = "{\"schema\":{\"type\":\"struct\"},\"payload\":{\"id\":\"%s\"}}";
        send(producer, table, key.formatted("shop:a:1"), "{}", "1-a");
        send(producer, table, key.formatted("shop:kept"), "{\"_deleted\":true}", "2-a");
        send(producer, table, key.formatted("other:a"), "{}", "1-a");

        assertThat(rows(copy())).containsExactly("a:1 1-a ROW", "kept 2-a KEPT_ROW");
        TopicContents topics = TopicContents.ofTask(settings());
        topics.read("shop", row -> assertThat(row.splitValue()).isEqualTo("order"));
        assertThat(new String(topics.key("shop:b"), UTF_8)).isEqualTo(key.formatted("shop:b"));
    }

    @Test
    void aTopicThatRetentionHasCutIsInDoubtUntilAReloadHasAcceptedThatLoss() throws Exception {
        send(producer, topic, "cut", "{}", "1-a");
        send(producer, topic, "left", "{}", "1-a");
        try (Admin admin = Admin.create(client)) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
        }

        assertUnreadable("cleanup.policy=compact", "couchflow reload --connect");
        acceptedLoss = 1;
        assertThat(rows(copy())).containsExactly("left 1-a ROW");
    }

    @Test
    void whatATaskCannotKnowIsNamedWithTheSettingThatTellsIt() throws Exception {
        send(producer, prefix + "renamed", "a", "{}", "1-a", RecordHeaders.DATABASE);
        send(producer, prefix + "renamed", "foreign", "{}", "1-a");
        config.putAll(Map.of(
                "transforms", "route", "transforms.route.type", "org.apache.kafka.connect.transforms.RegexRouter"));
        assertUnreadable("\"route\"", "reconcile.topics");
        config.put("reconcile.topics", prefix + "re.*");
        assertThat(rows(copy())).containsExactly("a 1-a ROW");

        send(producer, prefix + "renamed", "\0\0\0\0\1avro", "{}", "1-a", RecordHeaders.DATABASE);
        config.remove("key.converter");
        assertUnreadable("key.converter");
        config.put("producer.override.bootstrap.servers", Kafka.shared().bootstrapServers());
        assertUnreadable("consumer.override.bootstrap.servers");
        config.keySet().removeIf(name -> name.endsWith("bootstrap.servers"));
        assertUnreadable("catalog.bootstrap.servers");
    }

    @Test
    @EnabledIfSystemProperty(named = "couchflow.slow", matches = "true")
    void brokersThatNeedALoginTakeTheCatalogs() throws Exception {
        String login =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"%s\"%s;";
        try (Kafka kafka = Kafka.start(
                Map.of(
                        "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                        "inter.broker.listener.name", "PLAINTEXT",
                        "sasl.enabled.mechanisms", "PLAIN",
                        "sasl.mechanism.inter.broker.protocol", "PLAIN",
                        "listener.name.plaintext.plain.sasl.jaas.config",
                                login.formatted("right", " user_ann=\"right\"")),
                List.of())) {
            Map<String, String> sasl = Map.of(
                    "bootstrap.servers",
                    kafka.bootstrapServers(),
                    "security.protocol",
                    "SASL_PLAINTEXT",
                    "sasl.mechanism",
                    "PLAIN",
                    "sasl.jaas.config",
                    login.formatted("right", ""));
            try (KafkaProducer<String, String> own = producer(sasl)) {
                send(own, topic, "a", "{}", "1-a");
            }
            sasl.forEach((name, value) -> config.put("catalog." + name, value));
            assertThat(rows(copy())).containsExactly("a 1-a ROW");

            config.put("consumer.override.sasl.jaas.config", login.formatted("mistyped", ""));
            assertThatThrownBy(() -> rows(copy()))
                    .isInstanceOf(UnreadableCopyException.class)
                    .hasMessageContaining("consumer.override.*")
                    .hasMessageNotContaining("mistyped");
        }
    }

    private void assertUnreadable(String... words) {
        assertThatThrownBy(() -> rows(copy()))
                .isInstanceOf(UnreadableCopyException.class)
                .hasMessageContainingAll(words);
    }

    private FeedSettings settings() {
        return new FeedSettings(new AbstractConfig(FeedSettings.define(new ConfigDef()), config, false));
    }

    private TaskCopy copy() {
        return new TaskCopy(
                TopicContents.ofTask(settings()),
                database -> acceptedLoss,
                () -> new RetryPolicy(Duration.ofMinutes(1), warning -> {}));
    }

    private static FutureTask<List<String>> inBackground(TaskCopy copy) {
        FutureTask<List<String>> read = new FutureTask<>(() -> rows(copy));
        Thread reader = new Thread(read);
        reader.start();
        await().until(() -> read.isDone()
                || Stream.of(reader.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("readOn")));
        return read;
    }

    private static List<String> rows(TaskCopy copy) throws InterruptedException {
        List<Observation> rows = new ArrayList<>();
        copy.read("shop", rows::add);
        return rows.stream()
                .map(row -> row.documentId() + " " + row.rev() + " " + row.type())
                .sorted()
                .toList();
    }

    private KafkaProducer<String, String> producer(Map<String, String> more) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(more);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    /** Each further header has the database's name as its value. */
    private static void send(
            KafkaProducer<String, String> through,
            String topic,
            String key,
            String value,
            String rev,
            String... headers) {
        ProducerRecord<String, String> record = new ProducerRecord<>(topic, key, value);
        record.headers().add(RecordHeaders.REV, rev.getBytes(UTF_8));
        Stream.of(headers).forEach(name -> record.headers().add(name, "shop".getBytes(UTF_8)));
        Futures.getUnchecked(through.send(record));
    }
}
