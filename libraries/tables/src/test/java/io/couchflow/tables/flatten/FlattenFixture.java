// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogLog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A flattener on a log in memory, with rows as maps of their non-null columns. */
public final class FlattenFixture {
    public final Catalog catalog;
    final Flattener flattener;

    public FlattenFixture(CatalogLog log, Map<String, String> settings) {
        this.catalog = new Catalog(log, TableNames.LOCAL);
        this.flattener = new Flattener(catalog, rules(settings));
    }

    public FlattenFixture(Map<String, String> settings) {
        this(new MemoryCatalogLog(), settings);
    }

    public FlattenFixture() {
        this(Map.of());
    }

    static ColumnRules rules(Map<String, String> settings) {
        return TableSettings.columns(new AbstractConfig(TableSettings.defineColumns(new ConfigDef()), settings, false));
    }

    /** Single quotes stand for double ones. */
    public Map<String, Object> put(String json) {
        return values(row(RowKey.of("a"), json.replace('\'', '"')));
    }

    Row row(RowKey key, String json) {
        return flattener.flatten(table(), key, json.getBytes(UTF_8));
    }

    public Table table() {
        return catalog.table(Route.of("db", null));
    }

    List<String> columns() {
        return table().columns().stream().map(Column::name).toList();
    }

    static Map<String, Object> values(Row row) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (Column column : row.table().columns()) {
            values.compute(column.name(), (name, none) -> row.values().get(column.position()));
        }
        return values;
    }
}
