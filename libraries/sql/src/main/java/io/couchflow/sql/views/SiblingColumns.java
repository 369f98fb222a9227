// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** The sibling columns that show the values at one path of the documents. The first has the plain name. */
record SiblingColumns(FieldPath path, List<ViewColumn> columns) {
    static final FieldPath ID = new FieldPath(List.of("_id"));
    static final FieldPath REV = new FieldPath(List.of("_rev"));
    static final FieldPath DELETED = new FieldPath(List.of(Column.DELETED));

    /** The fields of a table, as far as the database has their columns. */
    static List<SiblingColumns> of(Table table, Predicate<String> present, BiFunction<String, Kind, String> reference) {
        Map<FieldPath, List<ViewColumn>> byPath = new LinkedHashMap<>();
        for (Column column : table.columns()) {
            if (present.test(column.name())) {
                byPath.computeIfAbsent(pathOf(column), path -> new ArrayList<>())
                        .add(column(
                                column.name(),
                                ViewColumn.Rank.DERIVED,
                                table.logOffset(column),
                                column.kind(),
                                reference));
            }
        }
        List<SiblingColumns> fields = new ArrayList<>();
        for (String key : List.of(Column.ID, Column.REV)) {
            if (present.test(key)) {
                ViewColumn column = column(key, ViewColumn.Rank.KEY, table.logOffset(), Kind.TEXT, reference);
                fields.add(new SiblingColumns(key.equals(Column.ID) ? ID : REV, List.of(column)));
            }
        }
        byPath.forEach((path, columns) -> fields.add(new SiblingColumns(path, columns)));
        return fields;
    }

    /** A metaschema knows Couchflow's own columns by their names. */
    static FieldPath pathOf(Column column) {
        return column.role() == Column.Role.FIELD ? column.path() : new FieldPath(List.of(column.name()));
    }

    /** The columns that are not JSON, which are the ones that can be cast or joined on. */
    List<ViewColumn> scalars() {
        return columns.stream()
                .filter(column -> column.kind().type() != Kind.Type.JSON)
                .toList();
    }

    private static ViewColumn column(
            String name, ViewColumn.Rank rank, long logOffset, Kind kind, BiFunction<String, Kind, String> reference) {
        return new ViewColumn(name, rank, logOffset, name, kind, reference.apply(name, kind));
    }
}
