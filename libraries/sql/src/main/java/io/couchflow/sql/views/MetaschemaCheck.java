// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.toSet;

import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.sql.views.ViewDefinition.Located;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a metaschema names and none of the databases has. */
record MetaschemaCheck(Metaschema metaschema, List<Table> tables, List<String> mistakes) {
    void check(ViewDefinition definition) {
        Set<String> values = tables.stream()
                .map(table -> table.route().value())
                .filter(Objects::nonNull)
                .collect(toSet());
        List<Table> own = tablesOf(definition.splitValue());
        Located<String> from = definition.from;
        if (own.isEmpty()) {
            if (from == null) {
                Located<String> name = definition.name;
                String hint = Spelling.nearest(values, name.value());
                mistakes.add(name.mistake("there is no base table. Give a split value in \"from\"." + hint));
            } else {
                unknown(from, from.value(), "split value", values);
            }
            return;
        }
        Set<FieldPath> outsideArrays = paths(own, column -> true);
        Set<FieldPath> paths = new HashSet<>(outsideArrays);
        own.forEach(table -> table.columns().forEach(column -> addElements(table, column, paths)));

        Located<FieldPath> member = definition.member;
        if (member != null) {
            expect(member, member.value(), outsideArrays, FieldPath::startsWith);
        }
        Stream.concat(definition.include.stream(), definition.exclude.stream())
                .forEach(item -> expect(item, item.value(), paths, (known, given) -> given.covers(known)));
        definition.rename.forEach((path, item) -> expect(item, path, paths, FieldPath::startsWith));
        definition.types.forEach((path, item) -> expect(item, path, paths, FieldPath::equals));
        definition.where.forEach((path, item) -> expectScalar(item, path, own));
        definition.joins.forEach((path, join) -> {
            Located<String> target = join.table();
            ViewDefinition defined = metaschema.target(definition, target.value());
            List<Table> joined = tablesOf(defined == null ? target.value() : defined.splitValue());
            if (join.on() != null && !joined.isEmpty()) {
                expectScalar(join.on(), join.on().value(), joined);
            }
            expect(target, path, paths, FieldPath::equals);
            if (defined == null && !values.contains(target.value())) {
                Set<String> known = new HashSet<>(values);
                metaschema.tables().forEach(other -> known.add(other.name.value()));
                unknown(target, target.value(), "split value or table", known);
            }
        });
    }

    private List<Table> tablesOf(@Nullable String splitValue) {
        return tables.stream()
                .filter(table -> Objects.equals(table.route().value(), splitValue))
                .toList();
    }

    private static Set<FieldPath> paths(List<Table> tables, Predicate<Column> wanted) {
        Set<FieldPath> paths = new HashSet<>(Set.of(SiblingColumns.ID, SiblingColumns.REV));
        tables.forEach(table -> table.columns().stream()
                .filter(wanted)
                .map(SiblingColumns::pathOf)
                .forEach(paths::add));
        return paths;
    }

    private void expectScalar(Located<?> item, FieldPath given, List<Table> in) {
        Set<FieldPath> scalars = paths(in, column -> column.kind().type() != Kind.Type.JSON);
        if (!scalars.contains(given)
                && paths(in, column -> column.kind().type() == Kind.Type.JSON).stream()
                        .anyMatch(json -> !json.equals(SiblingColumns.ID) && given.startsWith(json))) {
            mistakes.add(item.mistake(Json.quote(given.toString())
                    + " is an array or JSON, or inside one, so it has no single value to compare."));
        } else {
            expect(item, given, scalars, FieldPath::equals);
        }
    }

    private static void addElements(Table table, Column column, Set<FieldPath> paths) {
        ArrayView view = table.arrayView(column);
        if (view != null) {
            view.elements()
                    .forEach(element ->
                            paths.add(column.path().then(element.path().keys())));
            if (view.hasExtra()) {
                paths.add(column.path().then(ElementFields.EXTRA));
            }
        }
    }

    private void expect(
            Located<?> item, FieldPath given, Set<FieldPath> paths, BiPredicate<FieldPath, FieldPath> fits) {
        if (paths.stream().noneMatch(known -> fits.test(known, given))) {
            Set<String> names = new HashSet<>();
            for (FieldPath path : paths) {
                List<String> start = path.keys()
                        .subList(0, Math.min(path.keys().size(), given.keys().size()));
                names.add(path.toString());
                if (fits.test(path, new FieldPath(start))) {
                    names.add(new FieldPath(start).toString());
                }
            }
            unknown(item, given.toString(), "column with the path", names);
        }
    }

    private void unknown(Located<?> item, String given, String what, Set<String> known) {
        mistakes.add(
                item.mistake("there is no " + what + " " + Json.quote(given) + "." + Spelling.nearest(known, given)));
    }
}
