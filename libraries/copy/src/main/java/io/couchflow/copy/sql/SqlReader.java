// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.ExtraPaths;
import io.couchflow.copy.StoredRow;
import io.couchflow.copy.TableUsage;
import io.couchflow.copy.TargetReader;
import io.couchflow.json.FieldPath;
import io.couchflow.sql.CheckpointTable;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.DeclaredType;
import io.couchflow.tables.flatten.RowDigest;
import io.couchflow.tables.flatten.StoredValues;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tables of a SQL database. A stock sink's may lack columns that the catalog has, even {@code rev}. */
final class SqlReader implements TargetReader {
    private static final int IDS_PER_STATEMENT = 1000;

    private static final int SAMPLED_ROWS = 100_000;

    private final SqlSession session;
    private final SqlDatabase database;
    private final boolean readsValues;

    SqlReader(SqlDatabase database) {
        this(SqlSession.toRead(database), false);
    }

    private SqlReader(SqlSession session, boolean readsValues) {
        this.session = session;
        this.database = session.database();
        this.readsValues = readsValues;
    }

    @Override
    public TargetReader withValues() {
        return new SqlReader(session, true);
    }

    @Override
    public Catalog ownCatalog() {
        boolean none = session.columnsOf(SqlCatalogLog.TABLE).isEmpty();
        return new Catalog(none ? new MemoryCatalogLog() : new SqlCatalogLog(session), TableNames.LOCAL);
    }

    @Override
    public Map<String, Checkpoint> checkpoints(Set<String> databases) {
        Map<String, Checkpoint> all = new TreeMap<>();
        if (!session.columnsOf(CheckpointTable.NAME).isEmpty()) {
            session.query("SELECT source, checkpoint FROM " + CheckpointTable.NAME).stream()
                    .filter(row -> databases.contains(row.get(0)))
                    .forEach(row -> all.put(row.get(0), Checkpoint.parse(row.get(1))));
        }
        return all;
    }

    @Override
    public boolean has(Table table) {
        return !session.columnsOf(table.name()).isEmpty();
    }

    @Override
    public void read(Table table, @Nullable List<String> ids, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        read(table, Column.ID, ids, split, rows);
    }

    @Override
    public void readDatabase(Table table, String name, @Nullable FieldPath split, Consumer<StoredRow> rows) {
        Column column = table.column(Column.Role.DATABASE);
        boolean present = column != null && session.columnsOf(table.name()).contains(column.name());
        read(table, column == null ? Column.ID : column.name(), present ? List.of(name) : null, split, rows);
    }

    /** Reads the rows that have one of some values in a column, or all. */
    private void read(
            Table table,
            String column,
            @Nullable List<String> values,
            @Nullable FieldPath split,
            Consumer<StoredRow> rows) {
        Set<String> present = session.columnsOf(table.name());
        if (present.isEmpty()) {
            return;
        }
        String name = database.quote(table.name());
        String kept = table.column(Column.Role.DELETED) != null && present.contains(Column.DELETED)
                ? Column.DELETED
                : "FALSE";
        String all = table.columns().stream()
                .filter(each -> readsValues)
                .map(each ->
                        ", " + (present.contains(each.name()) ? database.select(each.name(), each.kind()) : "NULL"))
                .collect(joining());
        streamMatching(
                "SELECT id, " + (present.contains(Column.REV) ? Column.REV : "NULL") + ", "
                        + splitValue(table, split, present) + ", " + kept + all + " FROM " + name + " WHERE 1 = 1",
                column,
                values,
                row -> rows.accept(new StoredRow(
                        Strings.nullToEmpty(row.getString(1)),
                        Strings.nullToEmpty(row.getString(2)),
                        !row.getBoolean(5) && row.getInt(3) == 1 && StoredRow.isMisplaced(table, row.getString(4)),
                        row.getBoolean(5),
                        readsValues ? RowDigest.of(table.columns(), values(row, 6, table)) : "")));
        String history = table.history();
        if (history != null && session.columnsOf(history).contains(Column.VALID_TO)) {
            streamMatching(
                    "SELECT DISTINCT id FROM " + database.quote(history) + " h WHERE NOT EXISTS (SELECT 1 FROM " + name
                            + " t WHERE t.id = h.id)",
                    column,
                    values,
                    row -> rows.accept(new StoredRow(row.getString(1), "", false, true, "")));
        }
    }

    /** A table's values, which a result has in their order from some column on. */
    static List<@Nullable Object> values(ResultSet row, int first, Table table) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (Column column : table.columns()) {
            int index = first + column.position();
            // As text, SQLite rounds a double and PostgreSQL shortens a boolean. As an object, a time would pass
            // through the JVM's zone.
            boolean asObject =
                    column.kind().equals(Kind.NUMBER) || column.kind().equals(Kind.BOOLEAN);
            values.add(StoredValues.parse(column.kind(), asObject ? row.getObject(index) : row.getString(index)));
        }
        return values;
    }

    private void streamMatching(
            String sql, String column, @Nullable List<String> values, SqlSession.RowHandler handler) {
        if (values == null) {
            session.stream(sql, List.of(), handler);
        } else {
            for (List<String> some : Lists.partition(values, IDS_PER_STATEMENT)) {
                session.stream(
                        sql + " AND " + database.quote(column) + " IN " + SqlSession.placeholders(some.size()),
                        some,
                        handler);
            }
        }
    }

    /** Two expressions: 1 if the row's split field is text or absent, and that text. A number cannot be checked, since its column does not keep how it was written. */
    private String splitValue(Table table, @Nullable FieldPath split, Set<String> present) {
        String text = "";
        StringBuilder nothingElse = new StringBuilder("1 = 1");
        for (Column column : table.columns()) {
            boolean atPath = column.role() == Column.Role.FIELD && column.path().equals(split);
            if (atPath || column.role() == Column.Role.EXTRA) {
                if (!present.contains(column.name())) {
                    return "0, NULL";
                } else if (column.kind().type() == Kind.Type.TEXT) {
                    text = database.quote(column.name());
                } else {
                    nothingElse
                            .append(" AND ")
                            .append(database.quote(column.name()))
                            .append(" IS NULL");
                }
            }
        }
        return text.isEmpty() ? "0, NULL" : "CASE WHEN " + nothingElse + " THEN 1 ELSE 0 END, " + text;
    }

    @Override
    public TableUsage usage(Table table) {
        Set<String> present = session.columnsOf(table.name());
        List<TableUsage.Entry> columns = TableUsage.columnsOf(table);
        String from = " FROM " + database.quote(table.name());
        List<String> counts = session.query(columns.stream()
                        .map(column ->
                                present.contains(column.name()) ? "COUNT(" + database.quote(column.name()) + ")" : "0")
                        .collect(joining(", ", "SELECT ", ", COUNT(*)" + from)))
                .get(0);
        ExtraPaths extra = new ExtraPaths();
        TableUsage.extraColumnOf(table)
                .filter(present::contains)
                .map(database::quote)
                .ifPresent(name -> session.stream(
                        "SELECT " + name + from + " WHERE " + name + " IS NOT NULL",
                        List.of(),
                        row -> extra.add(row.getString(1))));
        return TableUsage.of(
                Long.parseLong(counts.get(columns.size())), columns, Lists.transform(counts, Long::valueOf), extra, 0);
    }

    @Override
    public void sample(Table table, BiConsumer<Column, String> values) {
        Set<String> present = session.columnsOf(table.name());
        List<Column> columns = table.columns().stream()
                .filter(column -> column.role() == Column.Role.FIELD && present.contains(column.name()))
                .filter(column -> List.of(Kind.TEXT, Kind.NUMBER, Kind.BIGINT).contains(column.kind()))
                .toList();
        String list = columns.stream()
                .map(column -> column.kind().equals(Kind.TEXT)
                        ? "substr(" + database.quote(column.name()) + ", 1, " + DeclaredType.MAX_CHARS + "), "
                        : database.quote(column.name()) + ", ")
                .collect(joining());
        session.stream(
                "SELECT " + list + "1 FROM " + database.quote(table.name()) + " LIMIT " + SAMPLED_ROWS,
                List.of(),
                row -> {
                    for (int i = 0; i < columns.size(); i++) {
                        Object value = row.getObject(i + 1);
                        if (value instanceof Double number && Double.isFinite(number)) {
                            value = BigDecimal.valueOf(number)
                                    .stripTrailingZeros()
                                    .toPlainString();
                        }
                        if (value != null) {
                            values.accept(columns.get(i), value.toString());
                        }
                    }
                });
    }

    @Override
    public void close() {
        session.close();
    }
}
