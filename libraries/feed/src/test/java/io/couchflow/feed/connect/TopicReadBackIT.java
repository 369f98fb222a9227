// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import io.couchflow.testkit.Kafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a restarted task clears, once it has read its topics back from a real broker. */
class TopicReadBackIT {
    private static final int TURNS = 60;

    private final Map<String, Object> client =
            Map.of("bootstrap.servers", Kafka.shared().bootstrapServers());
    private final String source = "s" + Long.toHexString(System.nanoTime());
    private final Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER);
    private final List<String> warnings = new ArrayList<>();

    @AutoClose
    private final KafkaProducer<String, String> producer =
            new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());

    private Router router;

    @BeforeEach
    void fillThreeTables() {
        List.of("a", "b", "c").forEach(type -> send(type, "in " + type, "{}"));
    }

    private Table table(String type) {
        return catalog.table(Route.of(source, type));
    }

    private void send(String type, String id, String json) {
        Futures.getUnchecked(producer.send(new ProducerRecord<>(table(type).topic(), id, json)));
    }

    private TopicReadBack restart() {
        TopicReadBack earlier = new TopicReadBack(catalog, new CatalogTopic("unused", client), warnings::add);
        router = new Router(catalog, new Split.ByField(FieldPath.parse("type")), earlier::tableOf);
        return earlier;
    }

    /** A turn after the last does nothing. */
    private void readBack(TopicReadBack earlier) {
        for (int i = 0; i < TURNS; i++) {
            earlier.sent(source, TopicReadBack.TOMBSTONES_PER_TURN);
        }
    }

    private List<String> cleared(String id, String type) {
        return router.move(source, RowKey.of(id), type == null ? null : table(type), false).stream()
                .map(table -> table.route().value())
                .toList();
    }

    @Test
    void aChangeClearsOnlyTheTableThatHeldTheDocument() {
        send("b", "in a", null);
        readBack(restart());
        assertThat(cleared("in a", "a")).isEmpty();
        assertThat(cleared("in b", "a")).containsExactly("b");
        assertThat(cleared("in c", null)).containsExactly("c");
        assertThat(warnings).isEmpty();
    }

    @Test
    void aDocumentThatIsUnknownOrWasCaughtInAMoveClearsEveryTable() {
        send("b", "in a", "{}");
        send("c", "in c", null);
        readBack(restart());
        assertThat(cleared("in a", "c")).containsExactly("a", "b");
        assertThat(cleared("in c", "c")).containsExactly("a", "b");
        assertThat(cleared("unknown", "c")).containsExactly("a", "b");
    }

    @Test
    void theTopicsSayNothingOfADocumentThatHasChangedSinceTheStart() {
        TopicReadBack earlier = restart();
        assertThat(router.move(source, RowKey.of("in a"), table("b"), true)).isEmpty();
        readBack(earlier);
        assertThat(cleared("in a", "c")).containsExactly("a", "b");
    }

    @Test
    void aFewTombstonesEarnNoReading() {
        restart().sent(source, TopicReadBack.TOMBSTONES_PER_TURN - 1);
        assertThat(cleared("in a", "a")).containsExactly("b", "c");
    }

    @Test
    void aTopicThatHasLostRecordsMayHaveHeldAnyDocument() {
        try (Admin admin = Admin.create(client)) {
            Futures.getUnchecked(admin.deleteRecords(
                            Map.of(new TopicPartition(table("b").topic(), 0), RecordsToDelete.beforeOffset(1)))
                    .all());
        }
        readBack(restart());
        assertThat(cleared("in a", "a")).containsExactly("b", "c");
        assertThat(warnings).singleElement().asString().contains("lost their oldest records");
    }

    @Test
    void soMayATopicThatIsMissing() {
        table("d");
        readBack(restart());
        assertThat(cleared("in a", "a")).containsExactly("b", "c", "d");
        assertThat(warnings).singleElement().asString().contains("UnknownTopic");
    }
}
