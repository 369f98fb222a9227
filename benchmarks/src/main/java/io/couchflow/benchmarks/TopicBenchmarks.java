// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The CouchDB source into a topic on a warm worker, with the shipped converters and producer settings. */
final class TopicBenchmarks {
    private static final int DATABASES = 1000;
    private static final String ORDERS = "{\"type\":\"order\"}";

    private TopicBenchmarks() {}

    static void wholeDatabase(Bench bench) throws Exception {
        for (SampleDocuments shape : bench.shapes) {
            Database database = bench.database(shape);
            Map<String, String> config = source(Map.of("couchdb.databases", database.name()));
            compare(bench, "topic " + shape, () -> Drain.of(database), config, database.name(), bench.documents);
        }
    }

    static void selector(Bench bench) throws Exception {
        Database shop = bench.database(SampleDocuments.SHOP);
        List<String> drain = List.of(
                "--header",
                "Content-Type: application/json",
                "--data",
                "{\"selector\":" + ORDERS + "}",
                Drain.url(shop, "/_changes?include_docs=true&filter=_selector"));
        Map<String, String> config = source(Map.of("couchdb.databases", shop.name(), "couchdb.selector", ORDERS));
        compare(bench, "selector SHOP", () -> Drain.curl(drain), config, shop.name(), orders(bench));
    }

    /** The baseline reads the view whole, which shows no delete; the source looks each changed document up. */
    static void view(Bench bench) throws Exception {
        Database shop = bench.database(SampleDocuments.SHOP);
        String map = "function (d) { if (d.type == 'order') emit(KEY, {customer: d.customerId, total: d.total}) }";
        Map<String, Object> views = Map.of(
                "id", Map.of("map", map.replace("KEY", "d._id")),
                "array", Map.of("map", map.replace("KEY", "[d._id, d.date]")));
        CouchDb.shared().request("PUT", shop.path() + "/_design/orders", Map.of("views", views));
        Drain.curl(
                List.of("--retry", "100", "--retry-all-errors", Drain.url(shop, "/_design/orders/_view/id?limit=1")));
        for (String view : List.of("id", "array")) {
            List<String> drain = List.of(Drain.url(shop, "/_design/orders/_view/" + view));
            Map<String, String> config =
                    source(Map.of("couchdb.databases", shop.name(), "couchdb.view", "orders/" + view));
            compare(bench, "view keyed by " + view, () -> Drain.curl(drain), config, shop.name(), orders(bench));
        }
    }

    /** The baseline is one curl that reads the databases' feeds in turn, on one connection. */
    static void manyDatabases(Bench bench) throws Exception {
        int each = Math.max(1, bench.documents / DATABASES);
        List<String> drain = new ArrayList<>();
        for (int i = 0; i < DATABASES; i++) {
            Database database = CouchDb.shared().createDatabase("user-" + i, 1);
            SampleDocuments.SHOP.load(database, each, i);
            drain.add(Drain.url(database, Drain.DOCUMENTS));
        }
        Map<String, String> config = source(Map.of("couchdb.databases.regex", "user-.*", "topic.shared", "users"));
        compare(bench, DATABASES + " databases", () -> Drain.curl(drain), config, "users", (long) each * DATABASES);
    }

    static Map<String, String> source(Map<String, String> settings) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-source.json");
        config.put("couchdb.url", CouchDb.shared().urlWithCredentials());
        config.putAll(settings);
        return config;
    }

    static void compare(
            Bench bench, String label, Bench.Timed drain, Map<String, String> config, String topic, long records)
            throws Exception {
        Cluster cluster = bench.cluster();
        // Warms the worker and the broker.
        cluster.load(config, topic, Math.min(records, 50_000));
        bench.compare(label, drain, () -> cluster.load(config, topic, records));
    }

    private static long orders(Bench bench) {
        return SampleDocuments.SHOP
                .generate(bench.documents, 1)
                .filter(json -> json.contains("\"type\":\"order\""))
                .count();
    }
}
