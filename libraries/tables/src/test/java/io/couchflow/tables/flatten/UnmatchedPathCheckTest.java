// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnmatchedPathCheckTest {
    private static final byte[] DOCUMENT = "{\"phone\":1}".getBytes(UTF_8);

    private final ColumnRules rules = FlattenFixture.rules(Map.of("columns", "phone:number", "exclude", "phnoe"));
    private final Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER);
    private final Table table = catalog.tableOfTopic("shop");
    private final List<String> warnings = new ArrayList<>();
    private final UnmatchedPathCheck check =
            new UnmatchedPathCheck(new UnmatchedPaths(rules.declarations(), rules.redactor()), warnings::add);

    @Test
    void aFirstLoadWarnsOnce() {
        for (int i = 0; i <= UnmatchedPathCheck.DOCUMENTS; i++) {
            check.observe(table.columns().isEmpty(), DOCUMENT);
        }
        check.finish();

        assertThat(warnings)
                .containsExactly("After 10000 documents of this task: exclude names \"phnoe\", which no document has"
                        + " had so far. The nearest is \"phone\".");
    }

    @Test
    void aRestartDoesNotWarn() {
        new Flattener(catalog, rules).flatten(table, RowKey.of("a"), DOCUMENT);
        check.observe(table.columns().isEmpty(), DOCUMENT);
        check.finish();

        assertThat(warnings).isEmpty();
    }
}
