// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.feed.Change;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Turns the {@link Router}'s choices into records for the tables' topics. */
final class TopicRouter implements AutoCloseable {
    /** Bounds a poll in which every change clears every table. */
    private static final int MAX_RECORDS_PER_PAGE = 200_000;

    /**
     * One record to be.
     *
     * @param table where the source has chosen it
     * @param deleted whether it tells of the document's deletion
     */
    record Delivery(Change change, String topic, @Nullable Table table, boolean deleted) {}

    /** Where a transform sent a document, or a tombstone. */
    private record Written(String topic, String key, boolean hasRow) {}

    private final Queue<Written> written = new ConcurrentLinkedQueue<>();
    private final TransformChain.Splitting splitting;
    private final Catalog catalog;
    private final TopicReadBack earlier;
    private final Router router;
    private final @Nullable RowLocations rows;
    private volatile int widestSplit;

    TopicRouter(TransformChain.Splitting splitting, Catalog catalog, boolean keepsDeleted, Consumer<String> warnings) {
        this.rows = keepsDeleted ? new RowLocations(splitting, warnings) : null;
        this.splitting = splitting;
        this.catalog = catalog;
        this.earlier = new TopicReadBack(catalog, splitting.catalog(), warnings);
        this.router = new Router(catalog, splitting.split(), earlier::tableOf);
        this.widestSplit = catalog.sources().stream()
                .mapToInt(source -> catalog.tablesOf(source).size())
                .max()
                .orElse(1);
    }

    /** Any thread may ask. */
    int pageLimit() {
        return MAX_RECORDS_PER_PAGE / widestSplit;
    }

    /** Only the broker's acknowledgement tells which table a transform chose. Any thread may call. */
    void written(String key, RecordMetadata record) {
        if (followsAcknowledgements()) {
            written.add(new Written(record.topic(), key, record.serializedValueSize() >= 0));
        }
    }

    /** Whether these changes can be routed only once all earlier records are {@link #written}. */
    boolean needsAllWritten(List<Change> changes) {
        return followsAcknowledgements() && changes.stream().anyMatch(TopicRouter::isDelete);
    }

    private boolean followsAcknowledgements() {
        return rows != null && splitting.deferred();
    }

    private static boolean isDelete(Change change) {
        return change.json() == null && !change.purged();
    }

    /** Tombstones come before their document, which may go to a table that was just cleared. */
    List<Delivery> route(String source, List<Change> changes, Function<String, RowKey> keyOfId) {
        if (splitting.deferred()) {
            catalog.catchUp();
        }
        if (rows != null) {
            rows.load(source, catalog.tablesOf(source));
            for (Written next = written.poll(); next != null; next = written.poll()) {
                rows.note(catalog.tableOfTopic(next.topic()), next.key(), next.hasRow());
            }
        }
        List<Delivery> deliveries = new ArrayList<>(changes.size());
        // The table that the transform claims for a first change would not be known in time for a second.
        for (Change change : splitting.deferred() ? Change.latestOfEachId(changes) : changes) {
            Table table = splitting.deferred() ? null : router.tableOf(source, change.id(), change.json());
            RowKey key = keyOfId.apply(change.id());
            boolean deleted = isDelete(change);
            List<Table> holders = router.move(source, key, table, change.isNew());
            for (Table left : rows != null && deleted ? rows.narrow(source, key.full(), holders) : holders) {
                deliveries.add(delivery(source, change.withJson(null), left, deleted));
                noteRow(left, key, deleted);
            }
            if (change.json() != null) {
                noteRow(table, key, true);
                deliveries.add(delivery(source, change, table, false));
            }
        }
        if (splitting.readable()) {
            earlier.sent(source, Math.max(0, deliveries.size() - changes.size()));
        }
        widestSplit = Math.max(widestSplit, catalog.tablesOf(source).size());
        return deliveries;
    }

    private void noteRow(@Nullable Table table, RowKey key, boolean hasRow) {
        if (rows != null && table != null && !splitting.deferred()) {
            rows.note(table, key.full(), hasRow);
        }
    }

    /** Before a deferred split, tombstones keep the documents' topic, so that predicates treat both alike. */
    private Delivery delivery(String source, Change change, @Nullable Table table, boolean deleted) {
        return new Delivery(change, table == null || splitting.deferred() ? source : table.topic(), table, deleted);
    }

    @Override
    public void close() {
        catalog.close();
    }
}
