// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNull;

import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnNotes;
import io.couchflow.tables.flatten.FlattenMetrics;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.UnmatchedPathCheck;
import io.couchflow.tables.flatten.UnmatchedPaths;
import io.couchflow.tables.routing.TopicCreator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link FlattenDocument} that has its catalog. */
final class StartedFlatten implements CatalogTransform.Started {
    private static final Logger LOG = LoggerFactory.getLogger(FlattenDocument.class);

    private final FlattenSettings settings;
    private final Flattener flattener;
    private final Catalog catalog;
    private final TableChoice tables;
    private final @Nullable TopicCreator topics;
    private final @Nullable SchemaLock schemaLock;
    private final RowValues values;
    private final FlattenMetrics metrics;
    private final TaskMetrics published = TaskMetrics.ofTransform();
    private final PartitionWatch partitions = new PartitionWatch();
    private final UnmatchedPathCheck paths;
    private final String maskKey;
    private long nextNulReport = 1;

    /** @param redacted whether the source redacts, so that the documents cannot show whether an excluded path exists */
    StartedFlatten(FlattenSettings settings, CatalogRetry retry, boolean redacted) {
        this.settings = settings;
        this.flattener = settings.catalog() == null
                ? Flattener.ofDeclaredColumns(settings.columns())
                : new Flattener(settings.catalog().open(retry), settings.columns());
        this.catalog = flattener.catalog();
        this.tables = new TableChoice(settings.split(), settings.appendOnly(), catalog, settings.catalog() != null);
        this.topics = TopicCreator.of(settings.config(), settings.catalog(), retry, LOG::warn)
                .orElse(null);
        String lockGroup = settings.config().getString(FlattenSettings.LOCK_GROUP);
        this.schemaLock =
                lockGroup.isEmpty() ? null : new SchemaLock(lockGroup, requireNonNull(settings.catalog()), retry);
        this.maskKey = settings.columns().redactor().keyFingerprint();
        this.values = new RowValues(settings);
        this.metrics = new FlattenMetrics(flattener);
        published.publish(MetricGroup.FLATTEN, Map.of(), metrics::value);
        this.paths = new UnmatchedPathCheck(
                new UnmatchedPaths(
                        settings.columns().declarations(),
                        redacted ? Redactor.NONE : settings.columns().redactor()),
                LOG::warn);
    }

    @Override
    public <R extends ConnectRecord<R>> R apply(R record) {
        R row = rowOf(record);
        if (topics != null) {
            if (record instanceof SinkRecord) {
                throw new TaskFailure(TopicCreator.OPTIONAL_SETTINGS + " belongs on a source connector.", null);
            }
            topics.ensure(row.topic());
        }
        if (schemaLock != null) {
            if (!(record instanceof SinkRecord)) {
                throw new TaskFailure(FlattenSettings.LOCK_GROUP + " belongs on a sink connector.", null);
            }
            schemaLock.before(row);
        }
        return row;
    }

    private <R extends ConnectRecord<R>> R rowOf(R record) {
        if (record instanceof SinkRecord consumed) {
            // Another task may have filled a column that this one does not know of, and so would not clear.
            partitions.ifHandedOver(consumed, catalog::catchUp);
        }
        DocumentRecord.checkMaskedOnce(record, settings.columns().redactor());
        DocumentRecord change = DocumentRecord.of(record);
        RowKey key = change.key();
        byte[] json = change.json();
        Table table = tables.of(record, change, json == null);
        if (json != null) {
            // A Couchflow source notes the keys of its own chain in its offsets.
            if (!maskKey.isEmpty()
                    && (record instanceof SinkRecord || record.headers().lastWithName(RecordHeaders.SEQ) == null)) {
                catalog.claimMaskKey(table, maskKey);
            }
            int knownColumns = table.columns().size();
            boolean firstOfItsTable = table.fieldCount() == 0;
            Row row = flattener.flatten(table, key, json);
            if (row != null) {
                paths.observe(firstOfItsTable, json);
                for (int i = knownColumns;
                        settings.catalog() != null && i < row.values().size();
                        i++) {
                    ColumnNotes.of(table, table.columns().get(i), settings.columns())
                            .ifPresent(LOG::warn);
                }
                if (flattener.nulValues() >= nextNulReport) {
                    LOG.warn("U+0000 has been replaced by U+2400 in {} values so far.", flattener.nulValues());
                    nextNulReport = flattener.nulValues() * 10;
                }
                return settings.keyFormat()
                        .record(record, table.name(), row.id(), values.of(metrics.counted(row), false, record));
            }
            // The body is that of a delete, which an append-only split must refuse.
            table = tables.of(record, change, true);
        }
        SchemaAndValue value;
        if (settings.deletes() != FlattenSettings.Deletes.TOMBSTONE) {
            flattener.prepare(table);
        }
        if (settings.deletes() == FlattenSettings.Deletes.KEEP && (json != null || isDeletion(record))) {
            value = values.ofMark(key.id());
        } else {
            value = values.ofDelete(table, change, record);
        }
        return settings.keyFormat().record(record, table.name(), key.id(), value);
    }

    /** A source that splits also sends tombstones to the tables that a document may have left. */
    private static boolean isDeletion(ConnectRecord<?> tombstone) {
        Predicate<String> has = name -> tombstone.headers().lastWithName(name) != null;
        return has.test(RecordHeaders.DELETED)
                || Stream.of(RecordHeaders.PURGED, RecordHeaders.TABLE, RecordHeaders.SOURCE)
                        .noneMatch(has);
    }

    @Override
    public void close() {
        paths.finish();
        published.close();
        if (topics != null) {
            topics.close();
        }
        if (schemaLock != null) {
            schemaLock.close();
        }
        catalog.close();
    }
}
