// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNullElseGet;

import io.couchflow.errors.InputException;
import io.couchflow.metrics.TaskId;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.plugin.Release;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.CatalogRetry;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** A transform that connects to the catalog with its first record, on the task's thread and not on one that the worker shares. */
abstract class CatalogTransform<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    /** The transform once it has connected. */
    interface Started extends AutoCloseable {
        <R extends ConnectRecord<R>> R apply(R record);

        @Override
        default void close() {}
    }

    private @Nullable CatalogWait catalogWait;
    private @Nullable Started running;

    abstract Started start(R first, CatalogRetry retry);

    @Override
    public String version() {
        return Release.VERSION;
    }

    @Override
    public synchronized R apply(R record) {
        if (record.headers().lastWithName(RecordHeaders.HEARTBEAT) != null
                || RecordHeaders.HEARTBEAT_TOPIC.equals(record.topic())) {
            return record;
        }
        try {
            if (running == null) {
                catalogWait = requireNonNullElseGet(catalogWait, () -> new CatalogWait(TaskId.current()));
                running = start(record, catalogWait);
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
