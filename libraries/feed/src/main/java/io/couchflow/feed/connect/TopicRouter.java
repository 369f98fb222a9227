// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import io.couchflow.feed.Change;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.routing.DocumentLocations;
import io.couchflow.tables.routing.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decides which topics a change goes to. */
final class TopicRouter implements AutoCloseable {
    /** Bounds a poll in which every change clears every table. */
    private static final int MAX_RECORDS_PER_PAGE = 200_000;

    /**
     * One record to be.
     *
     * @param table where the source has chosen it
     */
    record Delivery(Change change, String topic, @Nullable Table table) {}

    private final TransformChain.Splitting splitting;
    private final Catalog catalog;
    private final TopicReadBack earlier;
    private final DocumentLocations whereabouts;
    private volatile int widestSplit;

    TopicRouter(TransformChain.Splitting splitting, Catalog catalog, Consumer<String> warnings) {
        this.splitting = splitting;
        this.catalog = catalog;
        this.earlier = new TopicReadBack(catalog, splitting.catalog(), warnings);
        this.whereabouts = new DocumentLocations(catalog, earlier::tableOf);
        this.widestSplit = catalog.sources().stream()
                .mapToInt(source -> catalog.tablesOf(source).size())
                .max()
                .orElse(1);
    }

    /** Any thread may ask. */
    int pageLimit() {
        return MAX_RECORDS_PER_PAGE / widestSplit;
    }

    /** Tombstones come before their document, which may go to a table that was just cleared. */
    List<Delivery> route(String source, List<Change> changes, UnaryOperator<String> keyOfId) {
        if (splitting.deferred()) {
            catalog.catchUp();
        }
        List<Delivery> deliveries = new ArrayList<>(changes.size());
        // The table that the transform claims for a first change would not be known in time for a second.
        for (Change change : splitting.deferred() ? Change.latestOfEachId(changes) : changes) {
            if (splitting.split() instanceof Split.ByIdPattern) {
                deliveries.add(delivery(source, change, tableOf(source, change)));
                continue;
            }
            Table table = change.json() == null || splitting.deferred() ? null : tableOf(source, change);
            for (Table left : whereabouts.move(source, keyOfId.apply(change.id()), table, change.isNew())) {
                deliveries.add(delivery(source, change.withJson(null), left));
            }
            if (change.json() != null) {
                deliveries.add(delivery(source, change, table));
            }
        }
        if (splitting.readable()) {
            earlier.sent(source, Math.max(0, deliveries.size() - changes.size()));
        }
        widestSplit = Math.max(widestSplit, catalog.tablesOf(source).size());
        return deliveries;
    }

    /** Before a deferred split, tombstones keep the documents' topic, so that predicates treat both alike. */
    private Delivery delivery(String source, Change change, @Nullable Table table) {
        return new Delivery(change, table == null || splitting.deferred() ? source : table.topic(), table);
    }

    private Table tableOf(String source, Change change) {
        return catalog.table(Route.of(source, splitting.split().valueOf(change.id(), change.json())));
    }

    @Override
    public void close() {
        catalog.close();
    }
}
