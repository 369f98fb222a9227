// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.tables.CatalogTopic;
import io.couchflow.tables.ColumnRules;
import io.couchflow.tables.Flattener;
import io.couchflow.tables.Split;
import io.couchflow.tables.TableException;
import io.couchflow.tables.TableSettings;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@link FlattenDocument}.
 *
 * @param catalog null if the columns are declared
 */
record FlattenSettings(
        Split split,
        boolean appendOnly,
        ColumnRules columns,
        @Nullable CatalogTopic catalog) {
    static final String APPEND_ONLY = "split.append.only";

    static ConfigDef definition() {
        return TableSettings.defineColumns(TableSettings.defineRouting(new ConfigDef()))
                .define(
                        APPEND_ONLY,
                        ConfigDef.Type.BOOLEAN,
                        false,
                        Importance.LOW,
                        "Declares that no document is ever deleted or changes its type, so that `split.field` works"
                                + " without a Couchflow source's help.");
    }

    static FlattenSettings parse(Map<String, ?> properties) {
        AbstractConfig config = new AbstractConfig(definition(), properties, false);
        FlattenSettings settings = new FlattenSettings(
                TableSettings.split(config),
                config.getBoolean(APPEND_ONLY),
                TableSettings.columns(config),
                TableSettings.catalog(config).orElse(null));
        if (settings.catalog() == null) {
            if (!settings.columns().declaresColumns()) {
                throw new ConfigException("FlattenDocument needs columns that outlive the task. Set "
                        + TableSettings.CATALOG_SERVERS + " to keep them in a catalog, or declare them in "
                        + TableSettings.COLUMNS + ".");
            }
            try {
                settings.open().catalog().close();
            } catch (TableException e) {
                throw new ConfigException(e.getMessage());
            }
        }
        return settings;
    }

    Flattener open() {
        return catalog == null ? Flattener.ofDeclaredColumns(columns) : new Flattener(catalog.open(), columns);
    }
}
