// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Plans one source's views, and plans again only for the tables that have changed. */
final class SourceViews {
    /**
     * A table as the database had it at a revision of the catalog.
     *
     * @param lagging whether the database lacked some of the catalog's columns, which a sink may add at any time
     */
    private record Snapshot(
            int revision, Set<String> columns, boolean binaryKey, boolean lagging, List<SqlView> arrayViews) {}

    final Catalog catalog;
    final String source;
    private final StoredViews stored;
    private final Map<Table, Snapshot> snapshots = new HashMap<>();
    private final ViewPlan plan;

    SourceViews(Catalog catalog, String source, Metaschema metaschema, SqlDatabase database, StoredViews stored) {
        this.catalog = catalog;
        this.source = source;
        this.stored = stored;
        this.plan = new ViewPlan(
                catalog,
                database,
                metaschema,
                (table, column) -> snapshots.containsKey(table)
                        && snapshots.get(table).columns().contains(column),
                table -> snapshots.containsKey(table) && snapshots.get(table).binaryKey());
    }

    /** Says whether a table has changed. Asks the database only about those that the catalog has got ahead of. */
    boolean catchUp() {
        boolean changed = false;
        for (Table table : catalog.tablesOf(source)) {
            Snapshot before = snapshots.get(table);
            boolean grown = before == null || before.revision() != table.revision();
            if (before != null && !grown && !before.lagging()) {
                continue;
            }
            boolean mayHaveViews = !plan.metaschema().tables().isEmpty()
                    || table.columns().stream().anyMatch(column -> table.arrayView(column) != null);
            Set<String> columns = mayHaveViews ? stored.columns(table.name()) : Set.of();
            if (before == null || grown || !columns.equals(before.columns())) {
                boolean lagging = mayHaveViews
                        && !(columns.contains(Column.REV)
                                && table.columns().stream().map(Column::name).allMatch(columns::contains));
                List<SqlView> views = new ArrayList<>();
                boolean binaryKey = mayHaveViews && stored.hasBinaryKey(table.name());
                snapshots.put(table, new Snapshot(table.revision(), columns, binaryKey, lagging, views));
                views.addAll(plan.ofArrays(table));
                changed = true;
            }
        }
        return changed;
    }

    /** The arrays' views and the metaschema's. See {@link ViewPlan#defined} for {@code taken}. */
    List<SqlView> views(Predicate<String> taken) {
        List<SqlView> views = new ArrayList<>();
        snapshots.values().forEach(table -> views.addAll(table.arrayViews()));
        views.addAll(plan.defined(source, taken));
        return views;
    }
}
