// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.joining;

import io.couchflow.sql.Dialect;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Row;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Inserts or overwrites a table's rows, many to a statement. */
final class Upsert {
    private static final int OWN_COLUMNS = 2;
    /** SQLite is quickest with a short statement that it runs again and again. A server is with few round trips. */
    private static final int LOCAL_VALUES = 500;

    private static final int REMOTE_VALUES = 20_000;
    /** What a value that is not text, or the marks around one that is, may add to a statement. */
    private static final int CHARS_PER_VALUE = 8;
    /** Of one length, so that the texts sort as the times do. */
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final SqlSession session;
    private final Dialect dialect;
    private final Table table;
    private final int width;

    Upsert(SqlSession session, Table table) {
        this.session = session;
        this.dialect = session.dialect();
        this.table = table;
        this.width = OWN_COLUMNS + table.columns().size();
    }

    static String columnList(Dialect dialect, Table table) {
        return values(dialect, table).collect(joining(", ", "(" + Column.ID + ", ", ")"));
    }

    private static Stream<String> values(Dialect dialect, Table table) {
        return Stream.concat(Stream.of(Column.REV), table.columns().stream().map(Column::name))
                .map(dialect::quote);
    }

    void write(List<Row> rows) {
        session.write(connection -> write(connection, rows, onConflict()));
    }

    /** Under row-level security an upsert needs more policies than a plain insert does. */
    void insert(List<Row> rows) {
        session.write(connection -> write(connection, rows, ""));
    }

    private int write(Connection connection, List<Row> rows, String onConflict) throws SQLException {
        List<List<Row>> groups = groups(rows);
        for (int next = 0; next < groups.size(); ) {
            int size = groups.get(next).size();
            boolean reused = next + 1 < groups.size() && groups.get(next + 1).size() == size;
            String sql = insertSql(size) + onConflict;
            try (PreparedStatement statement = reused
                    ? session.destination().prepareForReuse(connection, sql)
                    : connection.prepareStatement(sql)) {
                for (; next < groups.size() && groups.get(next).size() == size; next++) {
                    bind(statement, groups.get(next));
                    statement.executeUpdate();
                }
            }
        }
        return rows.size();
    }

    private List<List<Row>> groups(List<Row> rows) {
        int maxRows = (dialect == Dialect.SQLITE ? LOCAL_VALUES : REMOTE_VALUES) / width;
        List<List<Row>> groups = new ArrayList<>();
        long maxChars = session.destination() instanceof Mysql mysql ? mysql.charsPerStatement(session) : 0;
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

    private String insertSql(int rows) {
        return "INSERT INTO " + dialect.quote(table.name()) + " " + columnList(dialect, table) + " VALUES "
                + String.join(", ", Collections.nCopies(rows, SqlSession.marks(width)));
    }

    /** Not a REPLACE, whose delete would reach what users have tied to the row. */
    private String onConflict() {
        // MySQL updates the row of any unique key. Setting the id to NULL fails where that is another document's.
        String id = dialect.quote(table.name()) + ".id";
        String onConflict = dialect == Dialect.MYSQL
                ? " AS couchflow_new ON DUPLICATE KEY UPDATE id = IF(" + id + " = couchflow_new.id, " + id + ", NULL), "
                : " ON CONFLICT (id) DO UPDATE SET ";
        String incoming = dialect == Dialect.MYSQL ? "couchflow_new." : "excluded.";
        return onConflict
                + values(dialect, table)
                        .map(name -> name + " = " + incoming + name)
                        .collect(joining(", "));
    }

    /** A row that was flattened before the table's last columns came has no values for them. */
    private void bind(PreparedStatement statement, List<Row> rows) throws SQLException {
        int index = 1;
        for (Row row : rows) {
            statement.setString(index++, row.id());
            statement.setString(index++, row.rev());
            List<@Nullable Object> values = row.values();
            for (int i = 0; i < width - OWN_COLUMNS; i++) {
                bind(statement, index++, i < values.size() ? values.get(i) : null);
            }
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
            statement.setObject(index, stored(value));
        }
    }

    private @Nullable Object stored(@Nullable Object value) {
        if (value instanceof Instant time) {
            return dialect == Dialect.SQLITE ? TIMESTAMP.format(time) : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        }
        if (dialect == Dialect.SQLITE && value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return dialect == Dialect.SQLITE && value instanceof LocalDate day ? day.toString() : value;
    }
}
