// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.schema;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.couchflow.copy.TableUsage;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Table;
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
        Map<FieldPath, List<TableUsage.Entry>> byPath = (usage == null ? List.<TableUsage.Entry>of() : usage.columns())
                .stream().collect(groupingBy(TableUsage.Entry::path, LinkedHashMap::new, toList()));
        byPath.remove(FieldPath.NONE);
        return byPath.entrySet().stream()
                .map(at -> new Drift(
                        at.getKey(),
                        at.getValue(),
                        byPath.keySet().stream()
                                .anyMatch(other -> other.startsWith(at.getKey()) && !other.equals(at.getKey()))))
                .filter(drift -> drift.columns().size() > 1 || drift.alsoObject())
                .toList();
    }
}
