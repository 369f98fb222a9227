// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.couchflow.errors.TargetException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Where a copy keeps each database's documents.
 *
 * @param sourceOf the catalog's name for a database: its own, or on a cluster its topic's
 * @param shared whether the databases share their tables
 */
public record CopyLayout(Catalog catalog, UnaryOperator<String> sourceOf, boolean shared) {
    public static CopyLayout own(Catalog catalog, CopyPlan plan) {
        return new CopyLayout(catalog, plan::sourceOf, plan.sharesTables());
    }

    /** Refuses settings under which the catalog knows none of the databases: every row would seem missing. */
    public static CopyLayout ofStockSink(Catalog catalog, CopyPlan plan, Set<String> databases) {
        FeedSettings settings = new FeedSettings(plan.config());
        CopyLayout layout = new CopyLayout(catalog, settings::topic, settings.sharesTopic());
        if (databases.stream().allMatch(database -> layout.tables(database).isEmpty())) {
            String known = catalog.sources().stream()
                    .sorted()
                    .limit(10)
                    .map(Json::quote)
                    .collect(joining(", "));
            throw TargetException.refused("The catalog has no table for the topic "
                    + Json.quote(settings.topic(databases.iterator().next()))
                    + (known.isEmpty() ? "" : ", but has for " + known) + ". Give the source connector's "
                    + FeedSettings.TOPIC_PREFIX + " and " + FeedSettings.SHARED_TOPIC + ", as in "
                    + FeedSettings.TOPIC_PREFIX + "=couch_.");
        }
        return layout;
    }

    public List<Table> tables(String database) {
        return List.copyOf(catalog.tablesOf(sourceOf.apply(database)));
    }

    public RowKey keyOf(String database, String documentId) {
        return new RowKey(shared ? database : null, documentId);
    }

    /** The database that a row of a table belongs to. */
    String databaseOf(String storedId, String databaseOfTable) {
        return shared ? requireNonNullElse(RowKey.ofShared(storedId).database(), databaseOfTable) : databaseOfTable;
    }
}
