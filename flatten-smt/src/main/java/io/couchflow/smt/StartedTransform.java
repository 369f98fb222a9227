// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogRetry;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnNotes;
import io.couchflow.tables.flatten.FlattenMetrics;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.UnmatchedPathCheck;
import io.couchflow.tables.flatten.UnmatchedPaths;
import io.couchflow.tables.routing.Split;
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
final class StartedTransform implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FlattenDocument.class);

    private final FlattenSettings settings;
    private final Flattener flattener;
    private final Catalog catalog;
    private final @Nullable TopicCreator topics;
    private final RowValues values;
    private final FlattenMetrics metrics;
    private final TaskMetrics published = TaskMetrics.ofTransform();
    private final PartitionWatch partitions = new PartitionWatch();
    private final UnmatchedPathCheck paths;
    private final String maskKey;
    private long nextNulReport = 1;

    /** @param redacted whether the source redacts, so that the documents cannot show whether an excluded path exists */
    StartedTransform(FlattenSettings settings, CatalogRetry retry, boolean redacted) {
        this.settings = settings;
        this.flattener = settings.catalog() == null
                ? Flattener.ofDeclaredColumns(settings.columns())
                : new Flattener(settings.catalog().open(retry), settings.columns());
        this.catalog = flattener.catalog();
        this.topics = TopicCreator.of(settings.config(), settings.catalog(), retry, LOG::warn)
                .orElse(null);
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

    <R extends ConnectRecord<R>> R apply(R record) {
        R row = rowOf(record);
        if (topics != null) {
            if (record instanceof SinkRecord) {
                throw new TaskFailure(TopicCreator.OPTIONAL_SETTINGS + " belongs on a source connector.", null);
            }
            topics.ensure(row.topic());
        }
        return row;
    }

    private <R extends ConnectRecord<R>> R rowOf(R record) {
        if (record instanceof SinkRecord consumed) {
            // Another task may have filled a column that this one does not know of, and so would not clear.
            partitions.ifHandedOver(consumed, catalog::catchUp);
        }
        if (settings.columns().redactor().hasMasks()
                && RecordHeaders.MASKED.equals(DocumentRecord.header(record, RecordHeaders.REDACTED))) {
            throw new TaskFailure(
                    "The source has masked these documents already, and a hash of a hash would join nothing. Give "
                            + TableSettings.MASK + " to the source alone.",
                    null);
        }
        DocumentRecord change = DocumentRecord.of(record);
        RowKey key = change.key();
        byte[] json = change.json();
        Table table = tableOf(record, key, json, json == null);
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
            table = tableOf(record, key, json, true);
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

    private Table tableOf(ConnectRecord<?> record, RowKey key, byte @Nullable [] json, boolean delete) {
        Split split = settings.split();
        if (split instanceof Split.None) {
            return catalog.tableOfTopic(record.topic());
        }
        String chosen = DocumentRecord.header(record, RecordHeaders.TABLE);
        if (chosen != null) {
            return settings.catalog() == null ? catalog.tableOfTopic(record.topic()) : catalog.tableNamed(chosen);
        }
        String source = DocumentRecord.header(record, RecordHeaders.SOURCE);
        if (split instanceof Split.ByField && source == null && (delete || !settings.appendOnly())) {
            throw new InputException(TableSettings.SPLIT_FIELD + " cannot be exact here, for " + Json.quote(key.full())
                    + ": a transform cannot place a delete, or see that a document changed its type. Either set "
                    + TableSettings.SPLIT_FIELD + " on the Couchflow source (or on a FlattenDocument in its own chain),"
                    + " or split by " + TableSettings.SPLIT_ID_PATTERN
                    + ". For a stream with neither deletes nor changes"
                    + " of type, set " + FlattenSettings.APPEND_ONLY + "=true.");
        }
        return catalog.table(new Route(
                requireNonNullElse(source, record.topic()), record.topic(), split.valueOf(key.documentId(), json)));
    }

    @Override
    public void close() {
        paths.finish();
        published.close();
        if (topics != null) {
            topics.close();
        }
        catalog.close();
    }
}
