// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.toSet;

import io.couchflow.errors.InputException;
import io.couchflow.errors.TargetException;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Drops the copies of some databases: their checkpoints, views, tables and entries in the catalog. */
record SqlReset(SqlSession session, SqlCheckpoints checkpoints, SqlTables tables, ViewKeeper views) {
    /**
     * Says whether the catalog has lost entries.
     *
     * @param mayBeRetry whether an earlier attempt may have dropped the tables, and failed to clear up after them
     */
    boolean drop(Catalog catalog, Set<String> databases, boolean mayBeRetry) {
        List<Table> old = databases.stream()
                .flatMap(database -> catalog.tablesOf(database).stream())
                .toList();
        List<Table> ours = old.stream().filter(tables::isOurs).toList();
        Map<String, String> before = new HashMap<>();
        if (!ours.isEmpty()) {
            databases.forEach(database -> checkpoints.text(database).ifPresent(text -> before.put(database, text)));
        }
        AtomicInteger attempts = new AtomicInteger();
        try {
            boolean unused = session.alter(connection -> {
                if (attempts.getAndIncrement() > 0) {
                    views.forget();
                }
                ours.forEach(table -> session.database().prepareToAlter(session, table.name()));
                // The checkpoints go first. If each DROP commits, as in MySQL, the next start finishes what a kill
                // left.
                databases.forEach(checkpoints::delete);
                databases.forEach(this::dropViews);
                tables.drop(old, ours);
                if (!old.isEmpty()) {
                    new SqlCatalogLog(session)
                            .erase(old.stream().map(Table::name).collect(toSet()));
                }
                return true;
            });
        } catch (TargetException e) {
            // Where DDL commits, the checkpoints are gone even if no table could be dropped. That would force a reload.
            if (e.reason() != TargetException.Reason.OUTAGE && ours.stream().allMatch(tables::isOurs)) {
                before.forEach(checkpoints::restore);
            }
            throw e;
        }
        if (mayBeRetry || !ours.isEmpty()) {
            session.database().afterDrop(session);
        }
        return !old.isEmpty();
    }

    private void dropViews(String database) {
        try {
            views.drop(database);
        } catch (InputException e) {
            throw TargetException.refused(String.valueOf(e.getMessage()));
        }
    }
}
