// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.settings.Spelling;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The views that a catalog and a metaschema call for, of one source. It plans again only for tables that have changed. */
public final class ViewPlan {
    /**
     * A table as the database had it at a revision of the catalog.
     *
     * @param binaryKey whether its id is bytes
     * @param lagging whether the database lacked some of the catalog's columns, which a sink may add at any time
     */
    private record Snapshot(
            int revision,
            Set<String> columns,
            Set<String> nativeJson,
            boolean binaryKey,
            boolean lagging,
            List<SqlView> arrayViews) {}

    final Catalog catalog;
    final String source;
    final SqlDatabase database;
    final Metaschema metaschema;
    private final Map<Table, Snapshot> snapshots = new LinkedHashMap<>();

    ViewPlan(Catalog catalog, String source, SqlDatabase database, Metaschema metaschema) {
        this.catalog = catalog;
        this.source = source;
        this.database = database;
        this.metaschema = metaschema;
    }

    /**
     * The statements that create or replace the sources' views, in a database that has all of their tables and columns.
     * They claim the views' names. What is written for a binary key is right for any key, so it is assumed wherever a sink makes one.
     */
    public static List<String> statements(
            Catalog catalog, Set<String> sources, SqlDatabase database, Metaschema metaschema) {
        Set<String> names = new HashSet<>();
        List<String> statements = new ArrayList<>();
        for (String source : new TreeSet<>(sources)) {
            ViewPlan plan = new ViewPlan(catalog, source, database, metaschema);
            catalog.tablesOf(source)
                    .forEach(table -> plan.put(
                            table,
                            allColumns(table),
                            Set.of(),
                            database.syntax().sinkKeyIsBinary(),
                            false));
            for (SqlView view : plan.views(names::contains)) {
                names.add(Spelling.fold(view.name()));
                statements.addAll(database.viewSql().script(view));
            }
        }
        return statements;
    }

    /** Says whether a table has changed. Asks the database only about those that the catalog has got ahead of. */
    boolean catchUp(StoredViews stored) {
        boolean changed = false;
        for (Table table : catalog.tablesOf(source)) {
            Snapshot before = snapshots.get(table);
            boolean grown = before == null || before.revision() != table.revision();
            if (before != null && !grown && !before.lagging()) {
                continue;
            }
            boolean mayHaveViews = !metaschema.tables().isEmpty()
                    || table.columns().stream().anyMatch(column -> table.arrayView(column) != null);
            Set<String> columns = mayHaveViews ? stored.columns(table.name()) : Set.of();
            if (before == null || grown || !columns.equals(before.columns())) {
                boolean lagging = mayHaveViews && !columns.containsAll(allColumns(table));
                List<String> arrays = table.columns().stream()
                        .filter(column -> table.arrayView(column) != null)
                        .map(Column::name)
                        .filter(columns::contains)
                        .toList();
                put(
                        table,
                        columns,
                        stored.nativeJson(table.name(), arrays),
                        mayHaveViews && stored.hasBinaryKey(table.name()),
                        lagging);
                changed = true;
            }
        }
        return changed;
    }

    private void put(Table table, Set<String> columns, Set<String> nativeJson, boolean binaryKey, boolean lagging) {
        List<SqlView> views = new ArrayList<>();
        snapshots.put(table, new Snapshot(table.revision(), columns, nativeJson, binaryKey, lagging, views));
        for (Column array : arrays(table)) {
            new ViewQuery(this, Map.of())
                    .view(requireNonNull(table.arrayView(array)).name(), table, ViewDefinition.PLAIN, array)
                    .ifPresent(views::add);
        }
    }

    private static Set<String> allColumns(Table table) {
        Set<String> names = new HashSet<>(Set.of(Column.ID, Column.REV));
        table.columns().forEach(column -> names.add(column.name()));
        return names;
    }

    boolean hasColumn(Table table, String column) {
        Snapshot snapshot = snapshots.get(table);
        return snapshot != null && snapshot.columns().contains(column);
    }

    boolean isNativeJson(Table table, Column column) {
        return snapshots.containsKey(table) && snapshots.get(table).nativeJson().contains(column.name());
    }

    boolean hasBinaryKey(Table table) {
        return snapshots.containsKey(table) && snapshots.get(table).binaryKey();
    }

    /**
     * The metaschema's views, whose names it claims in the catalog, and the arrays'.
     *
     * @param taken whether another source's view has this folded name
     */
    List<SqlView> views(Predicate<String> taken) {
        while (true) {
            List<SqlView> views = defined(taken);
            if (views.stream().allMatch(view -> catalog.claimView(source, view.name()))) {
                snapshots.values().forEach(table -> views.addAll(table.arrayViews()));
                return views;
            }
        }
    }

    /** The metaschema's views, each with the views of its arrays. */
    private List<SqlView> defined(Predicate<String> taken) {
        Map<String, Map<String, Table>> byBase = new TreeMap<>();
        for (Table table : metaschema.tables().isEmpty() ? List.<Table>of() : catalog.tablesOf(source)) {
            byBase.computeIfAbsent(table.route().base(), base -> new HashMap<>())
                    .put(requireNonNullElse(table.route().value(), ""), table);
        }
        List<SqlView> views = new ArrayList<>();
        Set<String> given = new HashSet<>();
        UnaryOperator<String> naming = stem -> catalog.freeName(
                stem, source + stem, name -> taken.test(Spelling.fold(name)) || !given.add(Spelling.fold(name)));
        byBase.forEach((base, tables) -> {
            String baseName = tables.containsKey("")
                    ? tables.get("").name()
                    : catalog.preferredName(new Route(source, base, null));
            for (ViewDefinition definition : metaschema.tables()) {
                String name = naming.apply(ElementFields.nameBelow(
                        baseName, List.of(definition.name.value().replace("-", ""))));
                Table table = tables.get(requireNonNullElse(definition.splitValue(), ""));
                if (table != null) {
                    new ViewQuery(this, tables)
                            .view(name, table, definition, null)
                            .ifPresent(views::add);
                    for (Column array : arrays(table)) {
                        String arrayName = naming.apply(
                                name + "_x_" + definition.newName(array.path()).orElse(array.name()));
                        new ViewQuery(this, tables)
                                .view(arrayName, table, definition, array)
                                .ifPresent(views::add);
                    }
                }
            }
        });
        return views;
    }

    private List<Column> arrays(Table table) {
        return table.columns().stream()
                .filter(column -> table.arrayView(column) != null && hasColumn(table, column.name()))
                .toList();
    }
}
