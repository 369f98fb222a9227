// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnNotes;
import io.couchflow.tables.flatten.ColumnRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reports the tables and columns that a run adds, a line each. A new table's line stands for its first columns too. */
final class SchemaChanges {
    private final ColumnRules rules;
    private final CopyRun.Listener listener;
    private final Set<String> databases = new HashSet<>();
    private final Map<String, Integer> columnCounts = new HashMap<>();

    SchemaChanges(ColumnRules rules, CopyRun.Listener listener) {
        this.rules = rules;
        this.listener = listener;
    }

    /** Only a database's first adoption counts, so that what an outage has interrupted is still reported. */
    void adopted(String database, List<Table> tables) {
        if (databases.add(database)) {
            tables.forEach(
                    table -> columnCounts.put(table.name(), table.columns().size()));
        }
    }

    void written(List<Table> tables) {
        for (Table table : tables) {
            List<Column> columns = table.columns();
            Integer known = columnCounts.put(table.name(), columns.size());
            if (known == null) {
                listener.grew("New table " + Json.quote(table.name()) + ".");
            }
            for (int i = known == null ? 0 : known; i < columns.size(); i++) {
                describe(table, columns.get(i), known == null);
            }
        }
    }

    private void describe(Table table, Column column, boolean inNewTable) {
        String name = Json.quote(table.name() + "." + column.name());
        Optional<String> decision = ColumnNotes.of(table, column, rules);
        if (decision.isPresent()) {
            listener.warn(decision.get());
        } else if (table.siblingColumns().contains(column)) {
            listener.warn("Drifted type: " + Json.quote(column.path().toString()) + " also has values of the type "
                    + column.kind() + ", which go to " + name + ".");
        } else if (!inNewTable) {
            listener.grew("New column " + name + ", of the type " + column.kind() + ".");
        }
    }
}
