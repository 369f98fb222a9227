// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.RowKey;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RouterTest {
    private static final Split BY_ID = new Split.ByIdPattern(Pattern.compile("^([^:]+):"));
    private static final Split BY_TYPE = new Split.ByField(FieldPath.parse("type"));

    private final Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.LOCAL);

    @Test
    void aDeleteUnderAnIdPatternClearsOnlyTheTableOfItsId() {
        Router router = new Router(catalog, BY_ID);
        for (String id : List.of("user:1", "order:1", "plain")) {
            assertThat(tablesLeft(router, id, "{}")).isEmpty();
        }
        Router restarted = new Router(catalog, BY_ID);
        assertThat(tablesLeft(restarted, "user:1", null)).containsExactly("db_user");
        assertThat(tablesLeft(restarted, "plain", null)).containsExactly("db");
        assertThat(restarted.move("db", new RowKey("shared", "order:1"), null, false))
                .extracting(Table::name)
                .containsExactly("db_order");
    }

    @Test
    void aDeleteClaimsNoTable() {
        for (Split split : List.of(BY_ID, BY_TYPE, Split.NONE)) {
            assertThat(tablesLeft(new Router(catalog, split), "session:1", null))
                    .isEmpty();
        }
        assertThat(catalog.tablesOf("db")).isEmpty();
    }

    @Test
    void aDocumentThatChangesItsTypeLeavesItsTableAndAfterARestartEveryOther() {
        Router router = new Router(catalog, BY_TYPE);
        assertThat(tablesLeft(router, "a", "{\"type\":\"x\"}")).isEmpty();
        assertThat(tablesLeft(router, "a", "{\"type\":\"y\"}")).containsExactly("db_x");
        assertThat(tablesLeft(router, "a", null)).containsExactly("db_y");
        assertThat(tablesLeft(new Router(catalog, BY_TYPE), "a", null)).containsExactly("db_x", "db_y");
    }

    private static List<String> tablesLeft(Router router, String id, String json) {
        Table table = router.tableOf("db", id, json == null ? null : json.getBytes(UTF_8));
        return router.move("db", RowKey.of(id), table, false).stream()
                .map(Table::name)
                .toList();
    }
}
