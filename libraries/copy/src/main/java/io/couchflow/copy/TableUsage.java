// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Streams;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How full a table is.
 *
 * @param extra what is in the {@code _extra} column
 * @param refused how many documents an index holds as text, because its mapping refused them
 */
public record TableUsage(long rows, List<Entry> columns, ExtraPaths extra, long refused) {
    /**
     * A column, or a field of an index.
     *
     * @param path empty unless it holds a document's values
     */
    public record Entry(String name, FieldPath path, String kind, long filled) {}

    /** Takes the columns' counts in their order. */
    public static TableUsage of(long rows, List<Entry> columns, List<Long> counts, ExtraPaths extra, long refused) {
        List<Entry> counted = Streams.zip(
                        columns.stream(),
                        counts.stream(),
                        (column, count) -> new Entry(column.name(), column.path(), column.kind(), count))
                .toList();
        return new TableUsage(rows, counted, extra, refused);
    }

    /** The columns that the catalog gives a table, with nothing counted yet. */
    public static List<Entry> columnsOf(Table table) {
        return Stream.concat(
                        Stream.of(Column.ID, Column.REV)
                                .map(name -> new Entry(name, FieldPath.parse("_" + name), "text", 0)),
                        table.columns().stream()
                                .map(column -> new Entry(
                                        column.name(),
                                        column.path(),
                                        column.kind().toString(),
                                        0)))
                .toList();
    }

    public static Optional<String> extraColumnOf(Table table) {
        return Optional.ofNullable(table.column(Column.Role.EXTRA)).map(Column::name);
    }
}
