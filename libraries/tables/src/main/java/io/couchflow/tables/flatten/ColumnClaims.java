// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.ColumnBudget;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Document.Unplaced;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Chooses which of a document's values without a column get one, and which of its objects become maps instead. */
final class ColumnClaims {
    /** A longer path goes to {@code _extra}: its catalog entry might not fit in a Kafka record. */
    static final int MAX_PATH_CHARS = 100_000;

    /** Looking for maps above a value costs its depth. */
    private static final int MAX_DEPTH_IN_A_MAP = 64;

    private ColumnClaims() {}

    /** In the document's order. A declared column is granted even in a full table. */
    static List<Unplaced> of(Table table, int limit, List<Unplaced> unplaced) {
        if (table.fieldCount() >= limit) {
            return unplaced.stream().filter(ColumnClaims::isDeclared).toList();
        }
        KnownPath top = unplaced.get(0).path().top;
        if (top.budget == null) {
            top.budget = new ColumnBudget(
                    limit,
                    table.columns().stream()
                            .filter(column -> column.role() == Column.Role.FIELD)
                            .map(Column::path));
        }
        ColumnBudget budget = new ColumnBudget(top.budget);
        List<Unplaced> values = withMaps(unplaced);
        Set<KnownPath> granted = new HashSet<>();
        for (boolean comesFirst : List.of(true, false)) {
            for (Unplaced value : values) {
                KnownPath path = value.path();
                if (comesFirst == (path.depth == 1 || isDeclared(value))
                        && path.length <= MAX_PATH_CHARS
                        && budget.take(path.topKey, path.depth, path.hasColumns())) {
                    granted.add(path);
                }
            }
        }
        return values.stream()
                .filter(value -> granted.contains(value.path()) || isDeclared(value))
                .toList();
    }

    private static boolean isDeclared(Unplaced value) {
        return value.kind().equals(value.path().rules.declaredKind());
    }

    /** One value of the kind map takes the place of all in the outermost object that plainly is one. */
    private static List<Unplaced> withMaps(List<Unplaced> values) {
        SetMultimap<KnownPath, String> keys = HashMultimap.create();
        Set<KnownPath> notAllTrue = new HashSet<>();
        for (Unplaced value : values) {
            KnownPath member = value.path();
            for (KnownPath object : newObjectsAbove(value)) {
                keys.put(object, member.key);
                if (member != value.path() || !Boolean.TRUE.equals(value.value())) {
                    notAllTrue.add(object);
                }
                member = object;
            }
        }
        Set<KnownPath> maps = keys.keySet().stream()
                .filter(object ->
                        object.rules.mayBeMap() && DataKeys.makeAMap(keys.get(object), !notAllTrue.contains(object)))
                .collect(toSet());
        return maps.isEmpty()
                ? values
                : values.stream()
                        .map(value -> newObjectsAbove(value).stream()
                                .filter(maps::contains)
                                .reduce((inner, outer) -> outer)
                                .map(map -> new Unplaced(map, "", Kind.MAP))
                                .orElse(value))
                        .distinct()
                        .toList();
    }

    /** Those that have no columns yet, from the inside out. */
    private static List<KnownPath> newObjectsAbove(Unplaced value) {
        List<KnownPath> objects = new ArrayList<>();
        KnownPath object = value.path().depth > MAX_DEPTH_IN_A_MAP ? null : value.path().parent;
        for (; object != null && object.depth > 0 && !object.hasColumnsBelow(); object = object.parent) {
            objects.add(object);
        }
        return objects;
    }
}
