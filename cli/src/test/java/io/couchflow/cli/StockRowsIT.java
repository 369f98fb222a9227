// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Kafka;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rows that the test writes as the stock sinks do, to targets whose sinks cannot all run here. */
class StockRowsIT {
    private final Database database = CouchDb.shared().createDatabase();
    private final String topic = "catalog_" + database.name();
    private final String[] cluster = {"--catalog-servers", Kafka.shared().bootstrapServers(), "--catalog-topic", topic};

    private Row claim(String json) {
        database.put(json);
        try (Catalog catalog = new CatalogTopic(
                        topic, Map.of("bootstrap.servers", Kafka.shared().bootstrapServers()))
                .open()) {
            String id = Iterables.getOnlyElement(database.documents().keySet());
            byte[] document = database.documents().get(id).toString().getBytes(UTF_8);
            return new Flattener(catalog, ColumnRules.DEFAULT)
                    .flatten(catalog.tableOfTopic(database.name()), RowKey.of(id), document);
        }
    }

    private Run schema(String output) {
        return Run.of(Stream.concat(Stream.of("schema", "--output", output), Stream.of(cluster))
                .toArray(String[]::new));
    }

    @Test
    void anIndexOfFlatRows() {
        Row row = claim("{\"_id\":\"a\",\"card\":{\"name\":\"Ann\"}}");
        String url = SearchCopy.SERVER.url();
        Verified.of(database, url, cluster).lists("missing a");
        SearchCopy.SERVER.request(
                "PUT", "/" + row.table().name() + "/_doc/a", Map.of("id", "a", "rev", row.rev(), "card_name", "Ann"));
        Verified.of(database, url, cluster).isClean(1);
        assertThat(schema(url).out()).containsPattern("card_name +card.name +text +1 +100%");
        database.put("{\"_id\":\"a\"}");
        Verified.of(database, url, cluster).lists("stale a");
    }

    @Test
    void aMysqlTableWithABinaryKeyThatLacksColumnsStill() throws SQLException {
        Row row = claim("{\"_id\":\"é😀\",\"n\":1}");
        Warehouse target = Warehouse.of(Dialect.MYSQL, Path.of(""));
        target.rows(database, "CREATE TABLE {t} (id VARBINARY(512) PRIMARY KEY)");
        Verified.of(database, target.output(), cluster).lists("missing é😀");
        target.rows(database, "ALTER TABLE {t} ADD rev TEXT");
        target.rows(database, "INSERT INTO {t} VALUES ('é😀', '" + row.rev() + "'), ('É😀', '1-a')");
        Verified.of(database, target.output(), cluster).lists("extra É😀");
        assertThat(schema(target.output()).out()).containsPattern("n +n +number +0 +0%");
    }
}
