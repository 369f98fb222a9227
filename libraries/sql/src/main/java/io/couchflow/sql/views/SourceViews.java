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
    /** A table as the database had it at a revision of the catalog. */
    private record Seen(int revision, Set<String> columns, boolean binaryKey, boolean lagging, List<SqlView> views) {}

    final Catalog catalog;
    private final String source;
    private final Metaschema metaschema;
    private final StoredViews stored;
    private final Map<Table, Seen> seen = new HashMap<>();
    private final ViewPlan plan;

    SourceViews(Catalog catalog, String source, Metaschema metaschema, SqlDatabase database, StoredViews stored) {
        this.catalog = catalog;
        this.source = source;
        this.metaschema = metaschema;
        this.stored = stored;
        this.plan = new ViewPlan(
                catalog,
                database,
                metaschema,
                table -> column ->
                        seen.containsKey(table) && seen.get(table).columns().contains(column),
                table -> seen.containsKey(table) && seen.get(table).binaryKey());
    }

    /** Says whether a table has changed. Asks the database only about those that the catalog has got ahead of. */
    boolean catchUp() {
        boolean changed = false;
        for (Table table : catalog.tablesOf(source)) {
            Seen before = seen.get(table);
            boolean grown = before == null || before.revision() != table.revision();
            if (before != null && !grown && !before.lagging()) {
                continue;
            }
            boolean matters = !metaschema.tables().isEmpty()
                    || table.columns().stream().anyMatch(column -> table.arrayView(column) != null);
            Set<String> columns = matters ? stored.columns(table.name()) : Set.of();
            if (before == null || grown || !columns.equals(before.columns())) {
                boolean lagging = matters
                        && !(columns.contains(Column.REV)
                                && table.columns().stream().map(Column::name).allMatch(columns::contains));
                List<SqlView> views = new ArrayList<>();
                boolean binaryKey = matters && stored.hasBinaryKey(table.name());
                seen.put(table, new Seen(table.revision(), columns, binaryKey, lagging, views));
                views.addAll(plan.ofArrays(table));
                changed = true;
            }
        }
        return changed;
    }

    List<SqlView> ofArrays() {
        return seen.values().stream().flatMap(table -> table.views().stream()).toList();
    }

    List<SqlView> defined(Predicate<String> taken) {
        return plan.defined(source, taken);
    }
}
