// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.feed.FeedSettings;
import io.couchflow.sql.RowsById;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells what belongs to a database where several may share their tables. */
record SharedTables(SqlSession session, SqlCheckpoints checkpoints, SqlTables tables, CopyPlan plan) {
    /** Refuses to put a database's rows among those of another copy with the same name. */
    void requireOwnName(Catalog catalog, Set<String> databases) {
        String into = plan.text(FeedSettings.SHARED_TOPIC);
        if (plan.sharesTables()
                && checkpoints
                        .text(into)
                        .map(Checkpoint::into)
                        .filter(String::isEmpty)
                        .isPresent()) {
            throw ShapeSettings.of(plan).nameIsTaken();
        }
        for (String database : plan.sharesTables() ? Set.<String>of() : databases) {
            if (isShared(catalog, database)) {
                throw ShapeSettings.nameIsShared(database);
            }
        }
    }

    private static boolean isShared(Catalog catalog, String source) {
        return catalog.tablesOf(source).stream().anyMatch(table -> table.column(Column.Role.DATABASE) != null);
    }

    /**
     * Deletes the rows and checkpoints of those databases that leave others behind in their tables.
     *
     * @param reset whether the user asked for that. Only then are shared tables dropped: another run may be about to
     *     write its first page.
     * @return the catalog's sources whose tables are to be dropped
     */
    Set<String> clear(Catalog catalog, Set<String> databases, boolean reset) {
        Map<String, String> stored = reset ? checkpoints.intoOfEach() : Map.of();
        Set<String> dropped = new HashSet<>();
        Map<String, Set<String>> leaving = new HashMap<>();
        for (String database : databases) {
            String into = stored.getOrDefault(database, plan.text(FeedSettings.SHARED_TOPIC));
            if (!into.isEmpty()) {
                leaving.computeIfAbsent(into, unused -> new HashSet<>()).add(database);
            } else if (!isShared(catalog, database)) {
                dropped.add(database);
            }
        }
        leaving.forEach((into, some) -> {
            boolean staying = stored.entrySet().stream()
                    .anyMatch(other -> other.getValue().equals(into) && !some.contains(other.getKey()));
            boolean isOwnCopy = "".equals(stored.get(into));
            if (reset && !staying && !isOwnCopy) {
                dropped.add(into);
            } else {
                deleteRows(catalog.tablesOf(into), List.copyOf(some));
            }
        });
        return dropped;
    }

    private void deleteRows(List<Table> shared, List<String> databases) {
        String column = Column.Role.DATABASE.columnName;
        List<String> names = shared.stream()
                .flatMap(table -> SqlTableEditor.names(table).stream())
                .filter(name -> tables.isMarked(name) && session.columnsOf(name).contains(column))
                .toList();
        session.write(() -> {
            checkpoints.delete(databases);
            names.forEach(name -> new RowsById(session, name, column, databases).delete());
        });
    }
}
