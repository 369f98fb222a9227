// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Collections2;
import io.couchflow.copy.OptionNames;
import io.couchflow.errors.InputException;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.StoredTables;
import io.couchflow.sql.ViewStamp;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Drops the copies of some databases: their checkpoints, views, tables and entries in the catalog. */
record SqlReset(
        SqlSession session, SqlCheckpoints checkpoints, SqlTables tables, ViewKeeper views, Consumer<String> warnings) {
    /**
     * Says whether the catalog has lost entries.
     *
     * @param sources those of the catalog whose tables go
     * @param mayBeRetry whether an earlier attempt may have dropped the tables, and failed to clear up after them
     */
    boolean drop(Catalog catalog, Set<String> databases, Set<String> sources, boolean mayBeRetry) {
        List<Table> old = sources.stream()
                .flatMap(source -> catalog.tablesOf(source).stream())
                .toList();
        List<Table> ours = old.stream().filter(tables::isOurs).toList();
        List<String> losses = losses(ours);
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
                checkpoints.delete(databases);
                sources.forEach(this::dropViews);
                KeptValues.forget(session, old);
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
        losses.forEach(warnings);
        if (mayBeRetry || !ours.isEmpty()) {
            session.database().afterDrop(session);
        }
        return !old.isEmpty();
    }

    /** Names what of the user's goes with these tables, and refuses if something holds on to them. */
    private List<String> losses(List<Table> dropped) {
        StoredTables stored = session.database().tables(session);
        Map<String, ViewStamp> own =
                dropped.isEmpty() ? Map.of() : session.database().views(session).stamps();
        Set<String> inTheWay = new LinkedHashSet<>();
        List<String> losses = new ArrayList<>();
        for (Table table : dropped) {
            Set<String> columns = session.columnsOf(table.name());
            columns.removeAll(Set.of(Column.ID, Column.REV));
            tables.ownColumns(table).forEach(column -> columns.remove(column.name()));
            Set<String> lost =
                    new LinkedHashSet<>(Collections2.transform(columns, name -> "the column " + Json.quote(name)));
            Stream.ofNullable(table.history())
                    .filter(tables::isMarked)
                    .forEach(history -> lost.add("the history " + Json.quote(history)));
            for (Dependent direct : SqlTableEditor.names(table).stream()
                    .flatMap(name -> stored.dependents(name).stream())
                    .toList()) {
                for (Dependent dependent :
                        SqlTableEditor.isOwn(direct, own) ? stored.dependents(direct.name()) : List.of(direct)) {
                    if (dependent.is(Dependent.FOREIGN_KEY) || (dependent.is(Dependent.VIEW) && stored.bindsViews())) {
                        inTheWay.add(dependent.toString());
                    } else if (!dependent.is(Dependent.VIEW) && !SqlTableEditor.isOwnIndex(dependent)) {
                        lost.add(dependent.toString());
                    }
                }
            }
            if (!lost.isEmpty()) {
                losses.add("With " + Json.quote(table.name()) + ", the " + OptionNames.RESET + " drops "
                        + String.join(", ", lost) + ". A reload keeps such things.");
            }
        }
        if (!inTheWay.isEmpty()) {
            throw TargetException.refused(
                    "The tables cannot be dropped, because these depend on them: " + String.join(", ", inTheWay)
                            + ". Use couchflow reload, which changes the tables in place, or drop those first.");
        }
        return losses;
    }

    private void dropViews(String database) {
        try {
            views.drop(database);
        } catch (InputException e) {
            throw TargetException.refused(String.valueOf(e.getMessage()));
        }
    }
}
