// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNull;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.catalog.CatalogRetry;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Turns JSON documents into flat rows with a stable schema, each on a topic with its table's name. */
public final class FlattenDocument<R extends ConnectRecord<R>> extends CatalogTransform<R> {
    private @Nullable FlattenSettings settings;

    @Override
    public ConfigDef config() {
        return DeclarationCheck.addTo(FlattenSettings.definition());
    }

    @Override
    public synchronized void configure(Map<String, ?> properties) {
        settings = FlattenSettings.parse(properties);
    }

    @Override
    synchronized Started start(R first, CatalogRetry retry) {
        return requireNonNull(settings).valueFormat() == FlattenSettings.ValueFormat.MESSAGE
                ? new ChangeMessage(settings.keyFormat())
                : new StartedFlatten(settings, retry, first.headers().lastWithName(RecordHeaders.REDACTED) != null);
    }
}
