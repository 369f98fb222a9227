// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNull;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogRetry;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Splits, excludes and masks as a source does, but behind its other transforms. The documents stay JSON. */
public final class RouteDocument<R extends ConnectRecord<R>> extends CatalogTransform<R> {
    private @Nullable AbstractConfig config;

    @Override
    public ConfigDef config() {
        return TableSettings.defineRouting(new ConfigDef());
    }

    @Override
    public synchronized void configure(Map<String, ?> properties) {
        config = new AbstractConfig(config(), properties, false);
        TableSettings.checkMask(config);
        TableSettings.split(config);
        if (TableSettings.catalog(config).isEmpty()) {
            throw new ConfigException(
                    "RouteDocument keeps its tables in the catalog. Set " + TableSettings.CATALOG_SERVERS + ".");
        }
    }

    /** Only a Couchflow source clears the table that a document has left, and notes the mask's key in its offsets. */
    @Override
    synchronized Started start(R first, CatalogRetry retry) {
        if (first instanceof SinkRecord || first.headers().lastWithName(RecordHeaders.SEQ) == null) {
            throw new TaskFailure(
                    "RouteDocument belongs on a Couchflow source, behind transforms that keep its headers."
                            + " Elsewhere, give its settings to FlattenDocument.",
                    null);
        }
        return new StartedRoute(requireNonNull(config), retry);
    }
}
