// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.OptionNames;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.sql.HistoryTable;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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

    private static final String MARKED = " DEFAULT '" + MARK + "'";

    /** How many columns the last ALTER began to make, and how many are known to be made. -1 is not even the table. */
    private record Counts(int begun, int made) {}

    private final SqlSession session;
    private final SqlDatabase database;
    private final Map<String, Integer> knownRevisions = new HashMap<>();
    private final boolean keepsHistory;

    SqlTables(SqlSession session, boolean keepsHistory) {
        this.keepsHistory = keepsHistory;
        this.session = session;
        this.database = session.database();
        session.ensureTable(
                "couchflow_tables",
                "name " + database.syntax().keyType() + " PRIMARY KEY, begun INTEGER NOT NULL, made INTEGER NOT NULL");
    }

    void ensure(Table table) {
        int wanted = table.columns().size();
        if (knownRevisions.getOrDefault(table.name(), -1) == table.revision()) {
            return;
        }
        Map<String, String> present = new HashMap<>();
        Counts counts = session.read(connection -> {
            present.putAll(defaults(table.name()));
            return counts(table);
        });
        check(table, present, counts);
        if (counts.made() < wanted) {
            if (counts.begun() < 0) {
                session.update(
                        "INSERT INTO couchflow_tables (begun, name, made) VALUES (?, ?, -1)", wanted, table.name());
            } else {
                raise("begun", table, wanted);
            }
            List<Column> missing = table.columns().stream()
                    .filter(column -> !present.containsKey(column.name()))
                    .toList();
            session.alter(
                    table.name(),
                    present.isEmpty()
                            ? List.of(database.createTable(table.name(), MARKED, missing))
                            : database.addColumns(table.name(), missing));
            raise("made", table, wanted);
        }
        ensureIndex(table.name(), table.column(Column.Role.SYNCED_AT));
        ensureIndex(table.name(), table.column(Column.Role.DATABASE));
        String history = table.history();
        if (history != null) {
            ensureHistory(table, history);
        }
        knownRevisions.put(table.name(), table.revision());
    }

    /** Another run that shares the table may know of more columns. */
    private void raise(String count, Table table, int wanted) {
        session.update(
                "UPDATE couchflow_tables SET " + count + " = ? WHERE name = ? AND " + count + " < ?",
                wanted,
                table.name(),
                wanted);
    }

    /** The name is new each time, since an index keeps its name when a user renames its table. */
    private void ensureIndex(String table, @Nullable Column column) {
        if (column != null && session.indexesOn(table, column.name()).isEmpty()) {
            String name = "couchflow_" + Identifiers.hash(UUID.randomUUID().toString(), 12);
            session.alter(
                    table,
                    List.of("CREATE INDEX " + name + " ON " + database.quote(table) + " ("
                            + database.quote(column.name()) + ")"));
        }
    }

    /** One that was dropped begins anew. One that nothing writes any more would outlive a purge, so it is refused. */
    private void ensureHistory(Table table, String name) {
        Set<String> present = session.columnsOf(name);
        if (!keepsHistory) {
            if (isMarked(name)) {
                throw TargetException.refused("The table " + Json.quote(name) + " would go out of date. Set "
                        + CopyPlan.HISTORY + "=true, or drop or rename that table.");
            }
            return;
        }
        if (!present.isEmpty() && !isMarked(name)) {
            throw foreign("a table " + Json.quote(name));
        }
        session.alter(
                name,
                present.isEmpty()
                        ? List.of(new HistoryTable(session, table, name).create(MARKED))
                        : database.addColumns(
                                name,
                                table.columns().stream()
                                        .filter(column -> !present.contains(column.name()))
                                        .toList()));
        ensureIndex(name, table.column(Column.Role.DATABASE));
    }

    /** Whether a table of this name is there, and bears Couchflow's mark. */
    boolean isMarked(String name) {
        return defaults(name).getOrDefault(Column.ID, "").contains(MARK);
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
        knownRevisions.remove(table.name());
    }

    /** The catalog's columns that Couchflow has begun to make. One with the name of a later one is the user's. */
    List<Column> ownColumns(Table table) {
        return table.columns().stream()
                .limit(Math.max(0, counts(table).begun()))
                .toList();
    }

    /** Whether the table is there, and Couchflow made it. */
    boolean isOurs(Table table) {
        return session.read(connection -> isOurs(defaults(table.name()), counts(table)));
    }

    /** Forgets the tables, and drops those of them that are ours. Call it in a change of schema. */
    void drop(List<Table> tables, List<Table> ours) {
        // In MySQL an earlier attempt may have dropped some.
        ours.forEach(table -> session.update("DROP TABLE IF EXISTS " + database.quote(table.name())));
        for (Table table : tables) {
            String history = table.history();
            if (history != null && isMarked(history)) {
                session.update("DROP TABLE " + database.quote(history));
            }
            session.update("DELETE FROM couchflow_tables WHERE name = ?", table.name());
            knownRevisions.remove(table.name());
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

    private Map<String, String> defaults(String table) {
        return session.query(database.syntax().columnsQuery(), table).stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    private TargetException dropped(String what) {
        return TargetException.refused(what + " in " + session.database()
                + " has been dropped. Load the copy anew with the " + OptionNames.RESET + ".");
    }
}
