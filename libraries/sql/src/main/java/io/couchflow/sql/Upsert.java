// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.joining;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Inserts or overwrites a table's rows, many to a statement. */
public final class Upsert {
    private static final int OWN_COLUMNS = 2;
    /** What a value that is not text, or the marks around one that is, may add to a statement. */
    private static final int CHARS_PER_VALUE = 8;

    private final SqlSession session;
    private final SqlDatabase database;
    private final Table table;
    private final int width;

    public Upsert(SqlSession session, Table table) {
        this.session = session;
        this.database = session.database();
        this.table = table;
        this.width = OWN_COLUMNS + table.columns().size();
    }

    public static String columnList(SqlDatabase database, Table table) {
        return "(" + Column.ID + ", " + String.join(", ", valueColumns(database, table)) + ")";
    }

    /** {@code a = source.a, b = source.b} */
    public static String assignments(List<String> columns, String source) {
        return columns.stream().map(name -> name + " = " + source + "." + name).collect(joining(", "));
    }

    private static List<String> valueColumns(SqlDatabase database, Table table) {
        return Stream.concat(Stream.of(Column.REV), table.columns().stream().map(Column::name))
                .map(database::quote)
                .toList();
    }

    public void write(List<Row> rows) {
        String onConflict = database.onConflict(database.quote(table.name()), valueColumns(database, table));
        session.write(connection -> write(connection, rows, onConflict));
    }

    /** Under row-level security an upsert needs more policies than a plain insert does. */
    public void insert(List<Row> rows) {
        session.write(connection -> write(connection, rows, ""));
    }

    /**
     * Sets some columns of rows in this table, or in another that has them.
     *
     * @param rows each with the parameters of the condition
     */
    public void update(String name, List<Column> columns, String condition, Map<List<Object>, Row> rows) {
        if (columns.isEmpty() || rows.isEmpty()) {
            return;
        }
        String sql = columns.stream()
                .map(column -> database.quote(column.name()) + " = ?")
                .collect(joining(", ", "UPDATE " + database.quote(name) + " SET ", " WHERE " + condition));
        session.write(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (Map.Entry<List<Object>, Row> row : rows.entrySet()) {
                    int index = 1;
                    for (Column column : columns) {
                        bind(statement, index++, column, row.getValue());
                    }
                    for (Object parameter : row.getKey()) {
                        bind(statement, index++, parameter);
                    }
                    statement.addBatch();
                }
                return statement.executeBatch();
            }
        });
    }

    private int write(Connection connection, List<Row> rows, String onConflict) throws SQLException {
        List<List<Row>> groups = groups(rows);
        for (int next = 0; next < groups.size(); ) {
            int size = groups.get(next).size();
            boolean reused = next + 1 < groups.size() && groups.get(next + 1).size() == size;
            String sql = "INSERT INTO " + database.quote(table.name()) + " " + columnList(database, table) + " VALUES "
                    + SqlSession.placeholders(size, width) + onConflict;
            try (PreparedStatement statement =
                    reused ? database.prepareForReuse(connection, sql) : connection.prepareStatement(sql)) {
                for (; next < groups.size() && groups.get(next).size() == size; next++) {
                    bind(statement, groups.get(next));
                    statement.addBatch();
                }
                statement.executeBatch();
            }
        }
        return rows.size();
    }

    private List<List<Row>> groups(List<Row> rows) {
        int maxRows = database.syntax().valuesPerStatement() / width;
        List<List<Row>> groups = new ArrayList<>();
        long maxChars = database.charsPerStatement(session);
        int start = 0;
        long chars = 0;
        for (int i = 0; i < rows.size(); i++) {
            long more = maxChars > 0 ? chars(rows.get(i)) : 0;
            if (i > start && (i - start >= maxRows || chars + more > maxChars)) {
                groups.add(rows.subList(start, i));
                start = i;
                chars = 0;
            }
            chars += more;
        }
        if (start < rows.size()) {
            groups.add(rows.subList(start, rows.size()));
        }
        return groups;
    }

    private long chars(Row row) {
        long chars = row.id().length() + (long) CHARS_PER_VALUE * width;
        for (Object value : row.values()) {
            chars += value instanceof String text ? text.length() : 0;
        }
        return chars;
    }

    /** A row that was flattened before the table's last columns came has no values for them. */
    private void bind(PreparedStatement statement, List<Row> rows) throws SQLException {
        List<Column> columns = table.columns();
        int index = 1;
        for (Row row : rows) {
            statement.setString(index++, row.id());
            statement.setString(index++, row.rev());
            for (int i = 0; i < width - OWN_COLUMNS; i++) {
                bind(statement, index++, columns.get(i), row);
            }
        }
    }

    private void bind(PreparedStatement statement, int index, Column column, Row row) throws SQLException {
        Object value = column.position() < row.values().size() ? row.values().get(column.position()) : null;
        if (value instanceof String text && column.kind().type() == Kind.Type.JSON) {
            database.bindJson(statement, index, text);
        } else {
            bind(statement, index, value);
        }
    }

    /** For setObject, MariaDB's driver asks each of its codecs in turn. */
    private void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof String text) {
            statement.setString(index, text);
        } else if (value instanceof Double number) {
            statement.setDouble(index, number);
        } else if (value instanceof Boolean flag) {
            statement.setBoolean(index, flag);
        } else {
            statement.setObject(index, value == null ? null : database.toJdbc(value));
        }
    }
}
