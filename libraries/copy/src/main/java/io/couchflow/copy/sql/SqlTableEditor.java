// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import io.couchflow.copy.OptionNames;
import io.couchflow.copy.TableEditor;
import io.couchflow.json.Json;
import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredTables;
import io.couchflow.sql.StoredViews;
import io.couchflow.sql.ViewStamp;
import io.couchflow.sql.views.Metaschema;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Changes columns in a SQL database, and has Couchflow's own views follow.
 *
 * @param changed hears of each table, in the transaction that changes it
 */
record SqlTableEditor(SqlSession session, Catalog catalog, Metaschema metaschema, Consumer<Table> changed)
        implements TableEditor {
    @Override
    public Multimap<ColumnChange, String> obstacles(Table table, List<ColumnChange> changes) {
        StoredTables stored = session.database().tables(session);
        Map<String, ViewStamp> own = session.database().views(session).stamps();
        Map<String, List<Dependent>> known = new HashMap<>();
        Function<String, List<Dependent>> dependents = name -> known.computeIfAbsent(name, stored::dependents);
        Multimap<ColumnChange, String> obstacles = LinkedHashMultimap.create();
        for (ColumnChange change : changes) {
            Predicate<Dependent> uses = dependent -> dependent.uses(change.column());
            Predicate<Dependent> breaks = dependent -> change.drops() || stored.blocks(dependent, change);
            for (Dependent dependent : names(table).stream()
                    .flatMap(name -> dependents.apply(name).stream())
                    .filter(uses)
                    .toList()) {
                if (isOwnIndex(dependent)) {
                    continue;
                }
                if (isOwn(dependent, own)) {
                    // Where views are bound, ours is dropped and made again. Elsewhere it only loses or renames the
                    // column.
                    dependents.apply(dependent.name()).stream()
                            .filter(outer -> outer.is(Dependent.VIEW)
                                    && (stored.bindsViews()
                                            || (uses.test(outer) && (change.drops() || change.renames()))))
                            .forEach(outer -> obstacles.put(change, outer.toString()));
                    undefinedViews(table, own)
                            .forEach(view -> obstacles.put(
                                    change,
                                    "the view " + Json.quote(view) + " (or give the " + OptionNames.METASCHEMA
                                            + " that defines it)"));
                } else if (breaks.test(dependent)) {
                    obstacles.put(change, dependent.toString());
                } else if (change.retypes()) {
                    stored.objection(table.name(), change)
                            .ifPresent(why -> obstacles.put(change, dependent + " (" + why + ")"));
                }
            }
        }
        return obstacles;
    }

    /** The table's, and its history's. */
    static List<String> names(Table table) {
        return Stream.concat(Stream.of(table.name()), Stream.ofNullable(table.history()))
                .toList();
    }

    static boolean isOwnIndex(Dependent dependent) {
        return dependent.is(Dependent.INDEX) && dependent.name().matches("couchflow_[0-9a-f]{12}");
    }

    static boolean isOwn(Dependent dependent, Map<String, ViewStamp> own) {
        return dependent.is(Dependent.VIEW) && own.containsKey(dependent.name());
    }

    /** Without their metaschema these cannot be made again, and the keeper would drop them. */
    private Set<String> undefinedViews(Table table, Map<String, ViewStamp> own) {
        String source = table.route().source();
        Set<String> views =
                new TreeSet<>(Maps.filterValues(own, stamp -> stamp.source().equals(ViewStamp.hash(source)))
                        .keySet());
        for (Table each : catalog.tablesOf(source)) {
            each.columns().stream()
                    .map(each::arrayView)
                    .filter(Objects::nonNull)
                    .forEach(view -> views.remove(view.name()));
        }
        return metaschema.equals(Metaschema.NONE) ? views : Set.of();
    }

    @Override
    public void apply(Table table) {
        SqlDatabase database = session.database();
        StoredTables stored = database.tables(session);
        StoredViews views = database.views(session);
        List<ColumnChange> changes = table.pendingChanges();
        session.alter(connection -> {
            database.prepareToAlter(session, table.name());
            Map<String, ViewStamp> own = views.stamps();
            Map<String, List<String>> privileges = new HashMap<>();
            for (Dependent view : stored.dependents(table.name())) {
                if (isOwn(view, own) && changes.stream().anyMatch(change -> view.uses(change.column()))) {
                    privileges.put(view.name(), views.privileges(view.name()));
                    if (stored.bindsViews()) {
                        session.update(SqlView.drop(database, view.name()));
                    }
                }
            }
            names(table).forEach(name -> stored.change(name, changes));
            changed.accept(table);
            if (!privileges.isEmpty()) {
                ViewKeeper keeper = new ViewKeeper(session, metaschema);
                keeper.refresh(catalog, Set.of(table.route().source()));
                for (String statement : Iterables.concat(
                        Maps.filterKeys(privileges, keeper::keeps).values())) {
                    SqlSession.execute(connection, statement);
                }
            }
            return true;
        });
    }

    @Override
    public boolean hasValues(Table table, String column) {
        SqlDatabase database = session.database();
        return names(table).stream()
                .anyMatch(name -> session.columnsOf(name).contains(column)
                        && session.exists("SELECT 1 FROM " + database.quote(name) + " WHERE " + database.quote(column)
                                + " IS NOT NULL LIMIT 1"));
    }

    @Override
    public boolean isEmpty(Table table) {
        return !session.columnsOf(table.name()).isEmpty()
                && !session.exists("SELECT 1 FROM " + session.database().quote(table.name()) + " LIMIT 1");
    }

    @Override
    public void erase(List<Table> tables) {
        session.database().afterDrop(session);
    }

    @Override
    public void close() {
        session.close();
    }
}
