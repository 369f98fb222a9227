// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.settings.Spelling;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlView;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The views that a catalog and a metaschema call for.
 *
 * @param hasColumn whether the database has this column of a table yet
 * @param hasBinaryKey whether a table's id is bytes
 */
public record ViewPlan(
        Catalog catalog,
        SqlDatabase database,
        Metaschema metaschema,
        BiPredicate<Table, String> hasColumn,
        Predicate<Table> hasBinaryKey) {
    /**
     * The statements that create or replace the sources' views, in a database that has all of their tables and columns.
     * They claim the views' names. What is written for a binary key is right for any key, so it is assumed wherever a sink makes one.
     */
    public static List<String> statements(
            Catalog catalog, Set<String> sources, SqlDatabase database, Metaschema metaschema) {
        ViewPlan plan = new ViewPlan(
                catalog,
                database,
                metaschema,
                (table, column) -> true,
                table -> database.syntax().sinkKeyIsBinary());
        Set<String> names = new HashSet<>();
        List<String> statements = new ArrayList<>();
        for (String source : new TreeSet<>(sources)) {
            List<SqlView> views = new ArrayList<>(plan.defined(source, names::contains));
            catalog.tablesOf(source).forEach(table -> views.addAll(plan.ofArrays(table)));
            for (SqlView view : views) {
                names.add(Spelling.fold(view.name()));
                statements.addAll(database.viewSql().script(view));
            }
        }
        return statements;
    }

    /** What the metaschema names and none of the sources has. */
    public static List<String> mistakes(Catalog catalog, Set<String> sources, Metaschema metaschema) {
        List<Table> tables = sources.stream()
                .flatMap(source -> catalog.tablesOf(source).stream())
                .toList();
        return tables.isEmpty() ? List.of() : new MetaschemaCheck(metaschema, tables).mistakes();
    }

    List<SqlView> ofArrays(Table table) {
        List<SqlView> views = new ArrayList<>();
        for (Column array : arrays(table)) {
            String name = requireNonNull(table.arrayView(array)).name();
            new ViewQuery(this, Map.of())
                    .view(name, table, ViewDefinition.PLAIN, array)
                    .ifPresent(views::add);
        }
        return views;
    }

    /**
     * The metaschema's views, each with the views of its arrays. Their names are claimed in the catalog.
     *
     * @param taken whether another source's view has this folded name
     */
    List<SqlView> defined(String source, Predicate<String> taken) {
        while (true) {
            List<SqlView> views = draft(source, taken);
            if (views.stream().allMatch(view -> catalog.claimView(source, view.name()))) {
                return views;
            }
        }
    }

    private List<SqlView> draft(String source, Predicate<String> taken) {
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
                        baseName, List.of(definition.name().value().replace("-", ""))));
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
                .filter(column -> table.arrayView(column) != null && hasColumn.test(table, column.name()))
                .toList();
    }
}
