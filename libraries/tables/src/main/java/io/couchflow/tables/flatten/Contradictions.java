// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the declarations that the catalog's columns contradict. To follow one without a reload would empty a column. */
public final class Contradictions {
    private Contradictions() {}

    /**
     * A message for each declaration that some of these tables contradict and none follows. A catalog may hold other
     * pipelines' tables, so one that follows it is taken as proof that the others are not meant.
     */
    public static List<String> among(Collection<Table> tables, ColumnRules rules) {
        List<String> messages = new ArrayList<>();
        for (Declaration declared : rules.declarations()) {
            List<Table> bound = tables.stream()
                    .filter(table -> !bound(table, declared).isEmpty())
                    .toList();
            if (!bound.isEmpty()
                    && ColumnPlan.rulesAt(rules, declared.path()) != null
                    && bound.stream().noneMatch(table -> follows(table, declared))) {
                messages.add(message(
                        bound.get(0),
                        declared.path(),
                        bound(bound.get(0), declared).get(0),
                        "is declared otherwise"));
            }
        }
        return messages;
    }

    /** Returns the columns that are about to be claimed, unless one would take an existing column's values. */
    static List<Column> refuse(Table table, ColumnRules rules, List<Column> claims) {
        for (Column map : table.columns()) {
            PathRules at = map.kind().isMap() ? ColumnPlan.rulesAt(rules, map.path()) : null;
            if (at != null
                    && at.flattens()
                    && claims.stream().anyMatch(claim -> claim.path().startsWith(map.path()))) {
                throw new CatalogException(message(table, map.path(), map, "is declared to be flattened"));
            }
        }
        for (Column claim : claims) {
            PathRules at = claim.role() == Column.Role.FIELD ? ColumnPlan.rulesAt(rules, claim.path()) : null;
            Table.Node node = nodeAt(table, claim.path());
            if (at == null || node == null) {
                continue;
            }
            Declaration declared = at.declaration();
            if (declared != null
                    && claim.kind().equals(declared.kind())
                    && !bound(table, declared).isEmpty()) {
                throw new CatalogException(
                        message(table, claim.path(), bound(table, declared).get(0), "is declared as " + claim.kind()));
            }
            if (at.declaredKind() == null
                    && !node.columns.isEmpty()
                    && ColumnPlan.DECLARED_ONLY.contains(
                            node.columns.get(0).kind().type())) {
                throw new CatalogException(message(table, claim.path(), node.columns.get(0), "is no longer declared"));
            }
        }
        return claims;
    }

    static Table.@Nullable Node nodeAt(Table table, FieldPath path) {
        Table.Node node = table.root();
        for (String key : path.keys()) {
            node = node == null ? null : node.children.get(key);
        }
        return node;
    }

    /** The columns that hold the values which the declaration is about. */
    private static List<Column> bound(Table table, Declaration declared) {
        return table.columns().stream()
                .filter(column -> ColumnPlan.holdsObjects(declared.kind())
                        ? column.path().startsWith(declared.path())
                        : column.path().equals(declared.path()))
                .toList();
    }

    /** Any column will do: 0.1.0 gave a late declaration a sibling. */
    private static boolean follows(Table table, Declaration declared) {
        return table.columns().stream()
                .anyMatch(column -> column.path().equals(declared.path())
                        && (declared.kind() == null || column.kind().equals(declared.kind()))
                        && !(declared.isObject() && column.kind().isMap())
                        && (declared.name() == null || column.name().equals(declared.name())));
    }

    private static String message(Table table, FieldPath path, Column column, String problem) {
        return Json.quote(path.toString()) + " " + problem + ", but the catalog has it in the " + column.kind()
                + " column "
                + Json.quote(table.name() + "." + column.name())
                + ". Run couchflow reload (for a pipeline, with --connect), which changes the column in place, or put the columns setting back.";
    }
}
