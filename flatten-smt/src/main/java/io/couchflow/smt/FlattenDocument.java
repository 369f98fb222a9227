// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.couchflow.errors.InputException;
import io.couchflow.metrics.TaskId;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.plugin.Release;
import io.couchflow.tables.catalog.CatalogException;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** Turns JSON documents into flat rows with a stable schema, each on a topic with its table's name. */
public final class FlattenDocument<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    private @Nullable FlattenSettings settings;
    private @Nullable CatalogWait catalogWait;
    private @Nullable StartedTransform running;

    @Override
    public ConfigDef config() {
        return DeclarationCheck.addTo(FlattenSettings.definition());
    }

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public synchronized void configure(Map<String, ?> properties) {
        settings = FlattenSettings.parse(properties);
    }

    /** Connects to the catalog with the first record, on the task's thread and not on one that the worker shares. */
    @Override
    public synchronized R apply(R record) {
        if (record.headers().lastWithName(RecordHeaders.HEARTBEAT) != null
                || RecordHeaders.HEARTBEAT_TOPIC.equals(record.topic())) {
            return record;
        }
        try {
            if (requireNonNull(settings).valueFormat() == FlattenSettings.ValueFormat.MESSAGE) {
                return ChangeMessage.of(record, settings.keyFormat());
            }
            if (running == null) {
                catalogWait = requireNonNullElseGet(catalogWait, () -> new CatalogWait(TaskId.current()));
                running = new StartedTransform(
                        settings, catalogWait, record.headers().lastWithName(RecordHeaders.REDACTED) != null);
            }
            return running.apply(record);
        } catch (CatalogException e) {
            throw new TaskFailure(e.getMessage(), e.getCause());
        } catch (InputException e) {
            throw new DataException(e.getMessage(), e.getCause());
        }
    }

    @Override
    public synchronized void close() {
        if (catalogWait != null) {
            catalogWait.close();
            catalogWait = null;
        }
        if (running != null) {
            running.close();
            running = null;
        }
    }
}
