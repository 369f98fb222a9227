// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.joining;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.sql.SQLException;
import java.util.List;

/** How a SQL database spells a table of the catalog. */
public enum Dialect {
    SQLITE,
    POSTGRESQL,
    MYSQL;

    public String quote(String identifier) {
        String mark = this == MYSQL ? "`" : "\"";
        return mark + identifier.replace(mark, mark + mark) + mark;
    }

    /** The type of an id. MySQL cannot key on TEXT, and by default takes {@code a}, {@code A} and {@code á} as one. */
    public String keyType() {
        return this == MYSQL ? "VARCHAR(512) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin" : "TEXT";
    }

    /** MySQL's TEXT ends at 64 KB. */
    public String textType() {
        return this == MYSQL ? "LONGTEXT" : "TEXT";
    }

    /** JSON is text everywhere, as the stock sinks write it. A timestamp is in UTC. */
    public String type(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> textType();
            case BOOLEAN -> of("INTEGER", "BOOLEAN", "BOOLEAN");
            // SQLite's NUMERIC would keep 5 as an integer, and 5 / 2 would be 2.
            case NUMBER -> of("REAL", "DOUBLE PRECISION", "DOUBLE");
            case BIGINT -> of("INTEGER", "BIGINT", "BIGINT");
            // SQLite would round it as a number.
            case DECIMAL -> this == SQLITE ? "TEXT" : "DECIMAL(38, " + kind.scale() + ")";
            case DATE -> of("TEXT", "DATE", "DATE");
            case TIMESTAMP -> of("TEXT", "TIMESTAMP(3)", "DATETIME(3)");
        };
    }

    public String createTable(String table, List<Column> columns) {
        return createTable(table, "", columns);
    }

    /** The same, with more in the definition of the id. */
    public String createTable(String table, String idAttributes, List<Column> columns) {
        return "CREATE TABLE " + quote(table) + " (" + quote(Column.ID) + " " + keyType() + " NOT NULL" + idAttributes
                + " PRIMARY KEY, " + quote(Column.REV) + " " + textType()
                + columns.stream().map(column -> ", " + definition(column)).collect(joining()) + ")"
                + tableOptions();
    }

    /** What follows the columns in a CREATE TABLE. */
    public String tableOptions() {
        return this == MYSQL ? " ENGINE InnoDB CHARACTER SET utf8mb4" : "";
    }

    public String addColumn(String table, Column column) {
        return addColumns(table, List.of(column)).get(0);
    }

    /** One statement where the database allows it: MySQL rebuilds a table at every 64th. */
    public List<String> addColumns(String table, List<Column> columns) {
        List<String> clauses = columns.stream()
                .map(column -> " ADD COLUMN " + definition(column))
                .toList();
        return (this == SQLITE || clauses.isEmpty() ? clauses : List.of(String.join(",", clauses)))
                .stream().map(clause -> "ALTER TABLE " + quote(table) + clause).toList();
    }

    /** Whether a statement failed because the role lacks a right. */
    public boolean isDenied(SQLException e) {
        return this == MYSQL
                ? List.of(1044, 1142, 1143, 1227).contains(e.getErrorCode())
                : "42501".equals(e.getSQLState());
    }

    private String definition(Column column) {
        return quote(column.name()) + " " + type(column.kind());
    }

    private String of(String sqlite, String postgresql, String mysql) {
        return this == SQLITE ? sqlite : this == POSTGRESQL ? postgresql : mysql;
    }
}
