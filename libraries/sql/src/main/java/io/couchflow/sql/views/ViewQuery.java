// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.couchflow.json.FieldPath;
import io.couchflow.settings.Spelling;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.ViewSql;
import io.couchflow.sql.ViewStamp;
import io.couchflow.sql.views.ViewColumn.Rank;
import io.couchflow.sql.views.ViewDefinition.Located;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.DeclaredType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the SELECT of one view. Joins go to tables, never to views, so each view can be replaced on its own. */
final class ViewQuery {
    /** An id of up to so many characters is never shortened. */
    private static final int SHORT_ID = 128;

    private final ViewPlan plan;
    private final SqlDatabase database;
    private final ViewSql sql;
    private final Map<String, Table> joinable;
    private final StringBuilder from = new StringBuilder();
    private int aliases;

    /** The tables are given by their split values. No split value is empty, so that stands for the base table. */
    ViewQuery(ViewPlan plan, Map<String, Table> joinable) {
        this.plan = plan;
        this.database = plan.database;
        this.sql = database.viewSql();
        this.joinable = joinable;
    }

    /** Empty if the table lacks the member path, or the definition leaves nothing of the array. */
    Optional<SqlView> view(String name, Table table, ViewDefinition definition, @Nullable Column array) {
        Alias alias = new Alias(table);
        Optional<String> filter = alias.filter(definition);
        if (filter.isEmpty()) {
            return Optional.empty();
        }
        from.append(alias);
        List<ViewColumn> columns = new ArrayList<>();
        if (array == null) {
            columns.addAll(show(alias.fields, definition, alias));
        } else {
            ElementFields elements = new ElementFields(
                    plan.isNativeJson(table, array) ? sql.overNativeJson() : sql,
                    array,
                    requireNonNull(table.arrayView(array)));
            List<SiblingColumns> fields = elements.fields();
            if (!definition.shows(array.path()) && fields.stream().noneMatch(field -> definition.shows(field.path()))) {
                return Optional.empty();
            }
            from.append('\n').append(elements.join(alias.column(array.name())));
            // A row whose value is this array has no other value at its path, or below it.
            List<SiblingColumns> others = alias.fields.stream()
                    .filter(field -> !field.path().startsWith(array.path()))
                    .toList();
            columns.addAll(show(others, definition, alias));
            columns.add(elements.index(definition.newName(array.path()).orElse(array.name()), table.logOffset(array)));
            columns.addAll(show(fields, definition, alias));
        }
        return columns.isEmpty() ? Optional.empty() : Optional.of(build(name, table, columns, filter.get()));
    }

    private SqlView build(String name, Table table, List<ViewColumn> wanted, String filter) {
        List<ViewColumn> named = named(wanted);
        Map<String, String> columns = new LinkedHashMap<>();
        named.forEach(column -> columns.put(column.name(), column.sql()));
        List<String> byAge = named.stream()
                .sorted(Comparator.comparingLong(ViewColumn::logOffset))
                .map(ViewColumn::name)
                .toList();
        ViewStamp stamp = ViewStamp.of(name, table.route().source(), columns.toString() + from + filter);
        return new SqlView(name, columns, byAge, from.toString(), filter, stamp);
    }

    private List<ViewColumn> show(List<SiblingColumns> fields, ViewDefinition definition, Alias alias) {
        List<ViewColumn> columns = new ArrayList<>();
        for (SiblingColumns field : fields) {
            List<ViewColumn> own = renamed(typed(field, definition), field.path(), definition);
            if (definition.shows(field.path())) {
                columns.addAll(own);
            }
            ViewDefinition.Join target = definition.joins.get(field.path());
            if (target != null && !field.scalars().isEmpty()) {
                String prefix = own.get(0).name() + "__";
                columns.addAll(join(field, prefix, target, definition, alias));
            }
        }
        return columns;
    }

    /** A type in the metaschema merges the siblings into one column. Arrays stay as they are. */
    private List<ViewColumn> typed(SiblingColumns field, ViewDefinition definition) {
        Located<DeclaredType> type = definition.types.get(field.path());
        List<ViewColumn> scalars = field.scalars();
        if (type == null || scalars.isEmpty()) {
            return field.columns();
        }
        ViewColumn first = scalars.get(0);
        String merged = new Casts(sql).merged(scalars, type.value());
        List<ViewColumn> columns = new ArrayList<>(field.columns());
        columns.set(
                columns.indexOf(first),
                new ViewColumn(
                        first.name(),
                        first.rank(),
                        first.logOffset(),
                        first.identity(),
                        type.value().kind(),
                        merged));
        columns.removeAll(scalars.subList(1, scalars.size()));
        return columns;
    }

    private static List<ViewColumn> renamed(List<ViewColumn> siblings, FieldPath path, ViewDefinition definition) {
        Rank rank = definition.rename.containsKey(path) ? Rank.RENAMED : Rank.DERIVED;
        return definition
                .newName(path)
                .map(name -> siblings.stream()
                        .map(column -> column.equals(siblings.get(0))
                                ? column.named(name, rank)
                                : column.named(name + column.kind().suffix(), Rank.DERIVED))
                        .toList())
                .orElse(siblings);
    }

    /** Joins the table that a field refers to, and returns its columns. There are none while that table is missing. */
    private List<ViewColumn> join(
            SiblingColumns field, String prefix, ViewDefinition.Join join, ViewDefinition definition, Alias referrer) {
        String targetName = join.table().value();
        ViewDefinition defined = plan.metaschema.target(definition, targetName);
        ViewDefinition target = requireNonNullElse(defined, ViewDefinition.PLAIN);
        Table table = joinable.get(defined == null ? targetName : requireNonNullElse(defined.splitValue(), ""));
        if (table == null) {
            return List.of();
        }
        Alias joined = new Alias(table);
        Optional<String> filter = joined.filter(target);
        Optional<String> key = filter.isEmpty()
                ? Optional.empty()
                : join.on() == null
                        ? Optional.of(key(field, referrer, joined))
                        : lookUp(field, referrer, table, join.on().value(), target);
        if (filter.isEmpty() || key.isEmpty()) {
            return List.of();
        }
        from.append("\nLEFT JOIN " + joined + " ON " + joined.column(Column.ID) + " = "
                + (plan.hasBinaryKey(table) ? "CAST(" + key.get() + " AS BINARY)" : key.get()));
        from.append(filter.get().isEmpty() ? "" : " AND " + filter.get());
        from.append(joined.own(Column.Role.DELETED)
                .map(mark -> " AND " + joined.isLive(mark))
                .orElse(""));
        long logOffset = Math.max(
                field.scalars().get(0).logOffset(),
                joined.members(target).mapToLong(ViewColumn::logOffset).min().orElse(0));
        List<SiblingColumns> shown = joined.fields.stream()
                .filter(each -> !each.path().equals(SiblingColumns.DELETED))
                .toList();
        return show(shown, target, joined).stream()
                .map(column -> new ViewColumn(
                        prefix + column.name(),
                        Rank.DERIVED,
                        Math.max(logOffset, column.logOffset()),
                        prefix + column.identity(),
                        column.kind(),
                        column.sql()))
                .toList();
    }

    /** The key that the field's id has in the joined table: with its database in front, or shortened. */
    private String key(SiblingColumns field, Alias referrer, Alias joined) {
        String full = referrer.inItsDatabase(field);
        return joined.own(Column.Role.FULL_ID)
                .map(column -> sql.exact(ViewSql.firstOf(List.of(joinShortened(joined.table, column, full), full))))
                .orElse(full);
    }

    /**
     * The ids of the rows that have the field's value at a path. SQLite would scan the table for each row, unless the
     * values come from a query that it cannot merge into the view's, and so indexes.
     */
    private Optional<String> lookUp(
            SiblingColumns field, Alias referrer, Table table, FieldPath on, ViewDefinition target) {
        Alias searched = new Alias(table);
        return searched.fields.stream()
                .filter(other -> other.path().equals(on) && !other.scalars().isEmpty())
                .findFirst()
                .map(other -> {
                    String alias = "f" + aliases++;
                    List<String> conditions = new ArrayList<>(List.of("1 = 1"));
                    searched.filter(target).filter(text -> !text.isEmpty()).ifPresent(conditions::add);
                    searched.own(Column.Role.DELETED).map(searched::isLive).ifPresent(conditions::add);
                    from.append("\nLEFT JOIN (SELECT DISTINCT " + searched.inItsDatabase(other) + " AS wanted, "
                            + sql.exact(searched.column(Column.ID)) + " AS id FROM " + searched + " WHERE "
                            + String.join(" AND ", conditions) + ") " + alias
                            + " ON " + alias + ".wanted = " + referrer.inItsDatabase(field));
                    return alias + ".id";
                });
    }

    /** The id that a long one was shortened to. No index has the whole ids, so they are read once and joined. */
    private String joinShortened(Table table, String fullColumn, String full) {
        String alias = "f" + aliases++;
        String whole = "f." + database.quote(fullColumn);
        from.append("\nLEFT JOIN (SELECT " + sql.exact(whole) + " AS whole, min("
                + sql.exact("f." + database.quote(Column.ID)) + ") AS shortened FROM " + database.quote(table.name())
                + " f WHERE length(" + whole + ") > " + SHORT_ID + " GROUP BY 1) " + alias + " ON " + alias
                + ".whole = " + full);
        return alias + ".shortened";
    }

    private static List<ViewColumn> named(List<ViewColumn> columns) {
        Set<String> taken = new HashSet<>();
        Predicate<String> isTaken = name -> !taken.add(Spelling.fold(name));
        List<ViewColumn> named = new ArrayList<>(columns);
        Comparator<ViewColumn> precedence =
                Comparator.comparing(ViewColumn::rank).thenComparingLong(ViewColumn::logOffset);
        IntStream.range(0, columns.size())
                .boxed()
                .sorted(Comparator.comparing(columns::get, precedence))
                .forEach(i -> {
                    ViewColumn column = columns.get(i);
                    String name =
                            Identifiers.unique(column.name(), "", Identifiers.MAX_BYTES, column.identity(), isTaken);
                    named.set(i, column.named(name, column.rank()));
                });
        return named;
    }

    /** One use of a table. */
    private final class Alias {
        final Table table;
        final List<SiblingColumns> fields;
        private final String name = "t" + aliases++;

        Alias(Table table) {
            this.table = table;
            this.fields = SiblingColumns.of(table, this::has, this::value);
        }

        /** A column as the command's own tables have it, whichever sink wrote it. */
        private String value(String column, Kind kind) {
            return column.equals(Column.ID) && plan.hasBinaryKey(table)
                    ? sql.exact(column(column))
                    : sql.stored(column(column), kind);
        }

        /** The columns at or below the member path; none without one. */
        Stream<ViewColumn> members(ViewDefinition definition) {
            Located<FieldPath> member = definition.member;
            return fields.stream()
                    .filter(field -> member != null && field.path().startsWith(member.value()))
                    .flatMap(field -> field.columns().stream());
        }

        private boolean has(String column) {
            return plan.hasColumn(table, column);
        }

        String column(String column) {
            return name + "." + database.quote(column);
        }

        Optional<String> own(Column.Role role) {
            return table.columns().stream()
                    .filter(column -> column.role() == role)
                    .map(Column::name)
                    .filter(this::has)
                    .findFirst();
        }

        /** A field's value as text, behind its database where the table has several. */
        String inItsDatabase(SiblingColumns field) {
            String id = new Casts(sql).id(field.scalars());
            return own(Column.Role.DATABASE)
                    .map(column -> sql.concat(column(column), "':'", id))
                    .orElse(id);
        }

        String isLive(String mark) {
            return column(mark) + " IS NOT TRUE";
        }

        /** An empty text if every row counts, and nothing if the table, or a column for its member, is missing. */
        Optional<String> filter(ViewDefinition definition) {
            String anyValue = members(definition)
                    .map(column -> column.sql() + " IS NOT NULL")
                    .collect(joining(" OR "));
            if (!has(Column.ID) || (definition.member != null && anyValue.isEmpty())) {
                return Optional.empty();
            }
            List<String> conditions = new ArrayList<>(anyValue.isEmpty() ? List.of() : List.of("(" + anyValue + ")"));
            definition.where.forEach((path, values) -> {
                List<ViewColumn> siblings = fields.stream()
                        .filter(field -> field.path().equals(path))
                        .flatMap(field -> typed(field, definition).stream())
                        .toList();
                conditions.add(new WhereClause(sql, siblings).isOneOf(values.value()));
            });
            return Optional.of(String.join(" AND ", conditions));
        }

        @Override
        public String toString() {
            return database.quote(table.name()) + " " + name;
        }
    }
}
