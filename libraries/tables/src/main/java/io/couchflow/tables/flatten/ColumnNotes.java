// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.Optional;

/** Words what a run has decided by itself in giving a table a column. */
public final class ColumnNotes {
    private static final int SHOWN_PATHS = 3;

    private ColumnNotes() {}

    /** Empty unless the column is a map that nobody declared, or is {@code _extra}. */
    public static Optional<String> of(Table table, Column column, ColumnRules rules) {
        String name = Json.quote(table.name() + "." + column.name());
        if (column.role() == Column.Role.EXTRA) {
            return Optional.of(
                    "Overflow: the values that get no column of their own go to " + name + ". " + remedy(table));
        }
        boolean declared = rules.declarations().stream()
                .anyMatch(other -> other.path().equals(column.path()) && Kind.MAP.equals(other.kind()));
        return !column.kind().isMap() || declared
                ? Optional.empty()
                : Optional.of("The keys of " + Json.quote(column.path().toString())
                        + " are data, so it is a map: the JSON column "
                        + name + ", whose view has a row for each key. To flatten it instead, reload with "
                        + Json.quote(column.path() + ":object") + " in columns.");
    }

    private static String remedy(Table table) {
        Multiset<FieldPath> objects = HashMultiset.create();
        table.columns().stream()
                .map(column -> column.path().keys())
                .filter(keys -> keys.size() > 1)
                .forEach(keys -> objects.add(new FieldPath(keys.subList(0, 1))));
        String largest = Multisets.copyHighestCountFirst(objects).entrySet().stream()
                .limit(SHOWN_PATHS)
                .map(object -> Json.quote(String.valueOf(object.getElement())) + " has " + object.getCount())
                .collect(joining(", "));
        return largest.isEmpty()
                ? "Top-level fields have all " + table.fieldCount()
                        + " columns. Split the table, exclude some, or raise max.columns, and reload."
                : "Of its " + table.fieldCount() + " columns, " + largest
                        + ". Declare such a path as map or json in columns, exclude it, or raise max.columns, and reload.";
    }
}
