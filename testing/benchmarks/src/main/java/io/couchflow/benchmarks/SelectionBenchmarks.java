// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.util.List;
import java.util.Map;

/** Selectors and views that take the orders, 70% of a shop whose documents have each been updated once. */
final class SelectionBenchmarks {
    private static final String ORDERS = "{\"type\":\"order\"}";
    private static final String MAP =
            "function (d) { if (d.type == 'order') emit(d._id, {customer: d.customerId, total: d.total}) }";

    private SelectionBenchmarks() {}

    static void selectorToSqlite(Bench bench) throws Exception {
        toSqlite(bench, "selector", "--query", ORDERS);
    }

    static void selectorToTopic(Bench bench) throws Exception {
        DataSet shop = shop(bench);
        Map<String, String> config = TopicBenchmarks.source(
                bench, Map.of("couchdb.databases", bench.couch().database(shop).name(), "couchdb.selector", ORDERS));
        // Each document gives a record: one that was updated and does not match gets a tombstone.
        bench.inRounds(
                () -> TopicBenchmarks.compare(bench, "selector-topic " + shop, bench.drain(shop), config, shop.size()));
    }

    static void viewToSqlite(Bench bench) throws Exception {
        Database database = bench.couch().database(shop(bench));
        // Without autoupdate=false, the server would build the index beside the run.
        database.put(new ObjectMapper()
                .writeValueAsString(Map.of(
                        "_id", "_design/orders", "autoupdate", false, "views", Map.of("id", Map.of("map", MAP)))));
        toSqlite(bench, "view", "--view", "orders/id");
        database.delete("_design/orders");
    }

    private static void toSqlite(Bench bench, String label, String... options) throws Exception {
        bench.inRounds(() -> CommandBenchmarks.load(bench, label, "sqlite", shop(bench), List.of(options)));
    }

    private static DataSet shop(Bench bench) {
        return DataSet.of(SampleDocuments.SHOP, bench.documents).updatedOnce();
    }
}
