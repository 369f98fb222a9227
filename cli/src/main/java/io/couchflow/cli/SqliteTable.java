// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.util.stream.Collectors.joining;

import io.couchflow.tables.Column;
import io.couchflow.tables.Kind;
import io.couchflow.tables.Row;
import io.couchflow.tables.Table;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes one table's rows, and adds its columns as the catalog gains them. */
final class SqliteTable {
    private static final int OWN_COLUMNS = 2;
    /** Of one length, so that the texts sort as the times do. */
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final SqliteFile file;
    private final Table table;
    private final String name;
    private final PreparedStatement delete;
    private PreparedStatement upsert;
    private int columns;

    /** Creates the table if the catalog has only just claimed it. */
    SqliteTable(SqliteFile file, Table table, boolean isNew) throws SQLException {
        this.file = file;
        this.table = table;
        this.name = SqliteFile.quote(table.name());
        boolean exists = !file.query("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE", table.name())
                .isEmpty();
        if (isNew && exists) {
            throw file.failure(
                    "it has a table " + name + " that Couchflow did not make. Rename that, or use another --output");
        }
        if (!isNew && !exists) {
            throw file.failure("its table " + name + " has been dropped. Load it anew with --reset");
        }
        if (isNew) {
            // With the columns known so far, because each ALTER reads the whole schema again.
            file.update("CREATE TABLE " + name + " (id TEXT PRIMARY KEY NOT NULL, rev TEXT"
                    + table.columns().stream()
                            .map(column -> ", " + definition(column))
                            .collect(joining()) + ")");
        }
        this.columns = table.columns().size();
        this.delete = file.prepare("DELETE FROM " + name + " WHERE id = ?");
        this.upsert = prepareUpsert();
    }

    void upsert(Row row) throws SQLException {
        if (columns < row.values().size()) {
            addColumns();
        }
        upsert.setString(1, row.id());
        upsert.setString(2, row.rev());
        for (int i = 0; i < columns; i++) {
            upsert.setObject(OWN_COLUMNS + 1 + i, stored(row.values().get(i)));
        }
        upsert.executeUpdate();
    }

    void delete(String id) throws SQLException {
        delete.setString(1, id);
        delete.executeUpdate();
    }

    private void addColumns() throws SQLException {
        for (Column column : table.columns().subList(columns, table.columns().size())) {
            file.update("ALTER TABLE " + name + " ADD COLUMN " + definition(column));
        }
        columns = table.columns().size();
        upsert.close();
        upsert = prepareUpsert();
    }

    private PreparedStatement prepareUpsert() throws SQLException {
        String names = table.columns().stream()
                .limit(columns)
                .map(column -> ", " + SqliteFile.quote(column.name()))
                .collect(joining());
        return file.prepare("INSERT OR REPLACE INTO " + name + " (id, rev" + names + ") VALUES (?, ?"
                + ", ?".repeat(columns) + ")");
    }

    private static String definition(Column column) {
        return SqliteFile.quote(column.name()) + " " + type(column.kind());
    }

    /** NUMERIC keeps a whole double as an integer, so 27369 does not read back as 27369.0. It would round a decimal. */
    private static String type(Kind kind) {
        return switch (kind.type()) {
            case NUMBER -> "NUMERIC";
            case BOOLEAN, BIGINT -> "INTEGER";
            case TEXT, JSON, DECIMAL, DATE, TIMESTAMP -> "TEXT";
        };
    }

    private static @Nullable Object stored(@Nullable Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Instant time) {
            return TIMESTAMP.format(time);
        }
        return value instanceof LocalDate day ? day.toString() : value;
    }
}
