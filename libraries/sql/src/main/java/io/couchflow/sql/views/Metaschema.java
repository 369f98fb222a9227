// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.sql.views.ViewDefinition.Located;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views that a user has defined. One metaschema serves every database that has its tables and member paths. */
public final class Metaschema {
    public static final Metaschema NONE = new Metaschema(Map.of());

    /** MySQL joins at most 61 tables, of which an array's view needs two, and a join up to two. */
    private static final int MAX_JOINS = 29;

    private final Map<String, ViewDefinition> tables;

    private Metaschema(Map<String, ViewDefinition> tables) {
        this.tables = tables;
    }

    /** Throws a {@link InputException} that gives the place of the first mistake. */
    public static Metaschema parse(String json, String fileName) {
        Metaschema metaschema = new Metaschema(MetaschemaReader.read(json, fileName));
        metaschema.tables().forEach(table -> metaschema.countJoins(table, List.of(table), 0));
        return metaschema;
    }

    /** What it names and none of the sources has. */
    public List<String> mistakes(Catalog catalog, Set<String> sources) {
        List<Table> found = sources.stream()
                .flatMap(source -> catalog.tablesOf(source).stream())
                .toList();
        List<String> mistakes = new ArrayList<>();
        if (!found.isEmpty()) {
            tables().forEach(new MetaschemaCheck(this, found, mistakes)::check);
        }
        return mistakes;
    }

    Collection<ViewDefinition> tables() {
        return tables.values();
    }

    /** Null if the target is a split value. A table that is named after its split value can join that value. */
    @Nullable
    ViewDefinition target(ViewDefinition table, String name) {
        return name.equals(table.name.value()) && name.equals(table.splitValue()) ? null : tables.get(name);
    }

    private int countJoins(ViewDefinition table, List<ViewDefinition> trail, int before) {
        int count = before;
        for (ViewDefinition.Join each : table.joins.values()) {
            Located<String> join = each.table();
            if (++count > MAX_JOINS) {
                throw new InputException(trail.get(0)
                        .name
                        .mistake("with those of its targets, it has more than " + MAX_JOINS + " joins."));
            }
            ViewDefinition target = target(table, join.value());
            if (target != null) {
                List<ViewDefinition> longer =
                        Stream.concat(trail.stream(), Stream.of(target)).toList();
                if (trail.contains(target)) {
                    String cycle = longer.subList(trail.indexOf(target), longer.size()).stream()
                            .map(step -> Json.quote(step.name.value()))
                            .collect(joining(" -> "));
                    throw new InputException(join.mistake("the joins form a cycle, " + cycle
                            + ". Let one of them join a split value, or a table without joins."));
                }
                count = countJoins(target, longer, count);
            }
        }
        return count;
    }
}
