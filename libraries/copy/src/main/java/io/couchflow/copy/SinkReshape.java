// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.sql.views.Metaschema;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogEntry;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnPlan;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.NaturalKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * A {@link Reshape} of the tables that stock sinks write. Each step connects by itself.
 *
 * @param targets the sinks' databases or clusters. They may be left out unless it {@link #needsTarget}.
 * @param views the metaschema that {@code couchflow views} was given
 */
public record SinkReshape(
        Catalog catalog, List<Table> tables, ColumnRules rules, List<Destination> targets, Metaschema views) {
    /** Whether a column must change, by the catalog alone. */
    public boolean needsTarget() {
        return tables.stream()
                .anyMatch(table -> !table.pendingChanges().isEmpty()
                        || !new ColumnPlan(table, rules, NaturalKinds.UNKNOWN)
                                .required()
                                .isEmpty());
    }

    /** See {@link Reshape#plan}. */
    public List<String> plan() {
        return run(Reshape::plan);
    }

    /** Makes the changes, and returns their descriptions. The sinks must be stopped. */
    public List<String> begin() {
        if (targets.isEmpty() && needsTarget()) {
            throw new IllegalStateException("Columns must change, and no target is given.");
        }
        // The rewrite may come with another key.
        tables.stream()
                .filter(table -> !table.maskKey().isEmpty())
                .forEach(table -> catalog.append(List.of(new CatalogEntry.MaskKey(table.name(), ""))));
        return run(reshape -> {
            List<String> lines = reshape.plan();
            reshape.begin();
            return lines;
        });
    }

    /** See {@link Reshape#finish}. */
    public List<String> finish() {
        catalog.catchUp();
        return run(reshape -> reshape.finish(true));
    }

    private List<String> run(Function<Reshape, List<String>> step) {
        List<TableEditor> editors = new ArrayList<>();
        try {
            targets.forEach(target -> editors.add(target.editSinkTables(catalog, views)));
            return step.apply(new Reshape(catalog, tables, rules, editors, NaturalKinds.UNKNOWN));
        } finally {
            editors.forEach(TableEditor::close);
        }
    }
}
