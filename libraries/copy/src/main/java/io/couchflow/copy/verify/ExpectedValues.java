// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.couchflow.copy.CopyLayout;
import io.couchflow.copy.CopyPlan;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowDigest;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.SearchDocument;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;

/** Makes of each document what a copy makes of it, without claiming anything in the copy's catalog. A digest names no column, so a live copy may claim others meanwhile. */
final class ExpectedValues {
    private final CopyLayout layout;
    private final Split split;
    private final ColumnRules rules;
    private final boolean nested;
    private final Flattener flattener;

    /** @param nested whether the target keeps documents whole, and not as rows */
    ExpectedValues(CopyPlan plan, CopyLayout layout, boolean nested) {
        this.layout = layout;
        this.split = plan.split();
        this.rules = TableSettings.columns(plan.config());
        this.nested = nested;
        this.flattener = new Flattener(layout.catalog().draft(), rules);
    }

    /** A {@link RowDigest}. */
    String of(String database, String id, byte[] json) {
        RowKey key = layout.keyOf(database, id);
        if (nested) {
            return RowDigest.ofNested(
                    new String(SearchDocument.parse(json, key, null, rules).nested(), UTF_8));
        }
        String source = layout.sourceOf().apply(database);
        Catalog catalog = flattener.catalog();
        Table table = split instanceof Split.None
                ? catalog.tableOfTopic(source)
                : catalog.table(Router.routeOf(split, source, id, json));
        try {
            Row row = requireNonNull(flattener.flatten(table, key, json));
            return RowDigest.of(table.columns(), row.values());
        } catch (CatalogException e) {
            throw new SettingsException("To compare values, verify needs the " + TableSettings.COLUMNS
                    + " setting that the table " + Json.quote(table.name()) + " was made with.");
        }
    }
}
