// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import io.couchflow.copy.TableUsage;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code schema} tells of one table.
 *
 * @param usage null if the catalog has the table and the target does not
 */
record Profile(Table table, @Nullable TableUsage usage) {
    /**
     * A path whose values are not all of one kind.
     *
     * @param alsoObject whether there are columns below it too
     */
    record Drift(FieldPath path, List<TableUsage.Entry> columns, boolean alsoObject) {}

    List<Drift> drifts() {
        Map<FieldPath, List<TableUsage.Entry>> byPath = new LinkedHashMap<>();
        for (TableUsage.Entry column : usage == null ? List.<TableUsage.Entry>of() : usage.columns()) {
            if (!column.path().keys().isEmpty()) {
                byPath.computeIfAbsent(column.path(), unused -> new ArrayList<>())
                        .add(column);
            }
        }
        return byPath.entrySet().stream()
                .map(at -> new Drift(
                        at.getKey(),
                        at.getValue(),
                        byPath.keySet().stream().anyMatch(other -> isBelow(other, at.getKey()))))
                .filter(drift -> drift.columns().size() > 1 || drift.alsoObject())
                .toList();
    }

    private static boolean isBelow(FieldPath path, FieldPath parent) {
        return path.startsWith(parent) && !path.equals(parent);
    }
}
