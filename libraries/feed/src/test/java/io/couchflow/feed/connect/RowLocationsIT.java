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
import io.couchflow.tables.routing.Split;
import io.couchflow.testkit.Kafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class RowLocationsIT {
    private final String brokers = Kafka.shared().bootstrapServers();
    private final String source = "s" + Long.toHexString(System.nanoTime());
    private final Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER);

    @Test
    void aMoveThatWasAbortedLeavesTheRowWhereItWas() {
        Table from = catalog.table(Route.of(source, "a"));
        Table to = catalog.table(Route.of(source, "b"));
        Map<String, Object> settings = Map.of("bootstrap.servers", brokers, "transactional.id", source);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            Futures.getUnchecked(producer.send(new ProducerRecord<>(from.topic(), "id", "{}")));
            producer.commitTransaction();
            producer.beginTransaction();
            Futures.getUnchecked(producer.send(new ProducerRecord<>(from.topic(), "id", null)));
            Futures.getUnchecked(producer.send(new ProducerRecord<>(to.topic(), "id", "{}")));
            producer.abortTransaction();
        }
        CatalogTopic topics = new CatalogTopic("unused", Map.of("bootstrap.servers", brokers));
        RowLocations rows = new RowLocations(
                new TransformChain.Splitting(new Split.ByField(FieldPath.parse("type")), topics, false, true),
                warning -> {});

        rows.load(source, List.of(from, to));

        assertThat(rows.narrow(source, "id", List.of(from, to))).containsExactly(from);
    }
}
