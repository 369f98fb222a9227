// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.TargetException;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The statements that give a JDBC sink its tables. None drops or narrows anything. */
final class SqlDdl {
    private SqlDdl() {}

    static String create(SqlDatabase database, SinkTable table) {
        return database.createTable(table.name(), "", table.columns()).replaceFirst("TABLE", "TABLE IF NOT EXISTS");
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
                throw new CouchflowException("The target took this statement, but it had no effect: " + due.get(0));
            }
        }
    }

    private static List<String> missing(SqlSession session, SinkTable table) {
        SqlDatabase database = session.database();
        Set<String> present = session.columnsOf(table.name());
        if (present.isEmpty()) {
            return List.of(create(database, table));
        }
        List<String> statements = new ArrayList<>(database.addColumns(
                table.name(),
                table.columns().stream()
                        .filter(column -> !present.contains(column.name()))
                        .toList()));
        statements.addAll(database.widenColumns(session, table.name(), table.columns()));
        return statements;
    }
}
