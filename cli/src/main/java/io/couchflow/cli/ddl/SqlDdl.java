// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import io.couchflow.cli.CommandException;
import io.couchflow.copy.sql.SqlSession;
import io.couchflow.errors.TargetException;
import io.couchflow.sql.Dialect;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The statements that give a JDBC sink its tables. None drops or narrows anything. */
final class SqlDdl {
    private SqlDdl() {}

    static String create(Dialect dialect, SinkTable table) {
        return dialect.createTable(table.name(), table.columns()).replaceFirst("TABLE", "TABLE IF NOT EXISTS");
    }

    /**
     * Makes what the database lacks, and reports each statement that ran. A sink may make the table or a column first,
     * with types of its own, so the table is read again until nothing more changes.
     */
    static void apply(SqlSession session, SinkTable table, Consumer<String> ran) {
        List<String> due = missing(session, table);
        while (!due.isEmpty()) {
            List<String> tried = due;
            try {
                for (String statement : tried) {
                    session.alter(table.name(), List.of(statement));
                    ran.accept(statement);
                }
            } catch (TargetException e) {
                if (e.reason() == TargetException.Reason.OUTAGE
                        || missing(session, table).equals(tried)) {
                    throw e;
                }
            }
            due = missing(session, table);
            if (due.equals(tried)) {
                throw new CommandException("The target took this statement, but it had no effect: " + due.get(0));
            }
        }
    }

    private static List<String> missing(SqlSession session, SinkTable table) {
        Dialect dialect = session.dialect();
        Set<String> present = session.columnsOf(table.name());
        if (present.isEmpty()) {
            return List.of(create(dialect, table));
        }
        List<String> statements = new ArrayList<>(dialect.addColumns(
                table.name(),
                table.columns().stream()
                        .filter(column -> !present.contains(column.name()))
                        .toList()));
        List<String> changes = dialect == Dialect.MYSQL ? widenings(session, table) : List.of();
        if (!changes.isEmpty()) {
            statements.add("ALTER TABLE " + dialect.quote(table.name()) + " " + String.join(", ", changes));
        }
        return statements;
    }

    /** In MySQL the sinks make an id that is binary, or one that merges, and Confluent's makes text of up to 64 KB. */
    private static List<String> widenings(SqlSession session, SinkTable table) {
        Dialect mysql = Dialect.MYSQL;
        Set<String> texts = table.columns().stream()
                .filter(column ->
                        column.kind().type() == Kind.Type.TEXT || column.kind().type() == Kind.Type.JSON)
                .map(Column::name)
                .collect(Collectors.toSet());
        List<String> changes = new ArrayList<>();
        for (List<String> column : session.query(
                "SELECT column_name, column_type, collation_name FROM information_schema.columns"
                        + " WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position",
                table.name())) {
            String name = column.get(0);
            if (name.equals(Column.ID) && !column.subList(1, 3).equals(List.of("varchar(512)", "utf8mb4_0900_bin"))) {
                changes.add("MODIFY " + mysql.quote(name) + " " + mysql.keyType() + " NOT NULL");
            } else if (texts.contains(name) && column.get(1).equals("text")) {
                changes.add("MODIFY " + mysql.quote(name) + " " + mysql.textType());
            }
        }
        return changes;
    }
}
