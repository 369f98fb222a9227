// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.OptionNames;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Makes the tables and columns that the catalog has, and touches none that Couchflow did not make.
 *
 * <p>MySQL commits at each ALTER, so the schema cannot change with the rows. Instead a table's columns are counted
 * before and after each change. Whatever a kill leaves undone is done at the next start. What was made and is missing
 * has been dropped by someone else, and what is there and was never begun is theirs.
 */
final class SqlTables {
    /** Marks a table as Couchflow's, as the default of its id. Unlike a row elsewhere, the mark is dropped with the table. */
    private static final String MARK = "couchflow";

    /** How many columns the last ALTER began to make, and how many are known to be made. -1 is not even the table. */
    private record Counts(int begun, int made) {}

    private final SqlSession session;
    private final SqlDatabase database;
    private final Map<String, Integer> knownColumns = new HashMap<>();

    SqlTables(SqlSession session) {
        this.session = session;
        this.database = session.database();
        session.ensureTable(
                "couchflow_tables",
                "name " + database.syntax().keyType() + " PRIMARY KEY, begun INTEGER NOT NULL, made INTEGER NOT NULL");
    }

    void ensure(Table table) {
        int wanted = table.columns().size();
        if (knownColumns.getOrDefault(table.name(), -1) == wanted) {
            return;
        }
        Map<String, String> present = new HashMap<>();
        Counts counts = session.read(connection -> {
            present.putAll(defaults(table));
            return counts(table);
        });
        check(table, present, counts);
        if (counts.made() != wanted) {
            session.update(
                    counts.begun() < 0
                            ? "INSERT INTO couchflow_tables (begun, name, made) VALUES (?, ?, -1)"
                            : "UPDATE couchflow_tables SET begun = ? WHERE name = ?",
                    wanted,
                    table.name());
            List<Column> missing = table.columns().stream()
                    .filter(column -> !present.containsKey(column.name()))
                    .toList();
            session.alter(
                    table.name(),
                    present.isEmpty()
                            ? List.of(database.createTable(table.name(), " DEFAULT '" + MARK + "'", missing))
                            : database.addColumns(table.name(), missing));
            session.update("UPDATE couchflow_tables SET made = ? WHERE name = ?", wanted, table.name());
        }
        knownColumns.put(table.name(), wanted);
    }

    private void check(Table table, Map<String, String> present, Counts counts) {
        if (present.isEmpty() && counts.made() >= 0) {
            throw dropped("The table " + Json.quote(table.name()));
        }
        if (!present.isEmpty() && !isOurs(present, counts)) {
            throw foreign("a table " + Json.quote(table.name()));
        }
        for (Column column : table.columns()) {
            boolean exists = present.containsKey(column.name());
            if (exists ? column.position() >= counts.begun() : column.position() < counts.made()) {
                String name = Json.quote(table.name() + "." + column.name());
                throw exists ? foreign("a column " + name) : dropped("The column " + name);
            }
        }
    }

    /** Takes note that a reload has given the table just the catalog's columns. */
    void reshaped(Table table) {
        int count = table.columns().size();
        session.update("UPDATE couchflow_tables SET begun = ?, made = ? WHERE name = ?", count, count, table.name());
        knownColumns.remove(table.name());
    }

    /** Whether the table is there, and Couchflow made it. */
    boolean isOurs(Table table) {
        return session.read(connection -> isOurs(defaults(table), counts(table)));
    }

    /** Forgets the tables, and drops those of them that are ours. Call it in a change of schema. */
    void drop(List<Table> tables, List<Table> ours) {
        // In MySQL an earlier attempt may have dropped some.
        ours.forEach(table -> session.update("DROP TABLE IF EXISTS " + database.quote(table.name())));
        for (Table table : tables) {
            session.update("DELETE FROM couchflow_tables WHERE name = ?", table.name());
            knownColumns.remove(table.name());
        }
    }

    private Counts counts(Table table) {
        return session.query("SELECT begun, made FROM couchflow_tables WHERE name = ?", table.name()).stream()
                .map(row -> new Counts(Integer.parseInt(row.get(0)), Integer.parseInt(row.get(1))))
                .findFirst()
                .orElseGet(() -> new Counts(-1, -1));
    }

    private TargetException foreign(String what) {
        return TargetException.refused(session.database() + " has " + what
                + " that Couchflow did not make. Rename that, or choose another target.");
    }

    private static boolean isOurs(Map<String, String> defaults, Counts counts) {
        return counts.begun() >= 0 && defaults.getOrDefault(Column.ID, "").contains(MARK);
    }

    private Map<String, String> defaults(Table table) {
        return session.query(database.syntax().columnsQuery(), table.name()).stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    private TargetException dropped(String what) {
        return TargetException.refused(what + " in " + session.database()
                + " has been dropped. Load the copy anew with the " + OptionNames.RESET + ".");
    }
}
