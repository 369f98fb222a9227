// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The CouchDB source into a topic on a warm worker, with the shipped converters and producer settings. */
final class TopicBenchmarks {
    private static final int DATABASES = 1000;
    private static final int WARM_UP = 50_000;

    private TopicBenchmarks() {}

    static void wholeDatabase(Bench bench) throws Exception {
        for (DataSet data : bench.dataSets()) {
            Map<String, String> config = source(
                    bench,
                    Map.of("couchdb.databases", bench.couch().database(data).name()));
            Bench.Round round = compare(bench, "topic " + data, bench.couch().drain(data), config, data.size());
            if (bench.cluster().has(Cloudant.CLASS)) {
                Map<String, String> peer = Cloudant.source(bench, data);
                bench.cluster().load(peer, Math.min(data.size(), WARM_UP));
                round.against("Cloudant connector", () -> bench.cluster().load(peer, data.size()));
            }
        }
    }

    /** The baseline is one curl that reads the databases' feeds in turn, on one connection. */
    static void manyDatabases(Bench bench) throws Exception {
        int each = Math.max(1, bench.documents / DATABASES);
        String stem = "user" + System.nanoTime() + "-";
        List<Database> databases = new ArrayList<>();
        List<String> drain = new ArrayList<>();
        for (int i = 0; i < DATABASES; i++) {
            Database database = bench.couch().server.createDatabase(stem + i, 1);
            databases.add(database);
            SampleDocuments.SHOP.load(database, each, i);
            drain.add(bench.couch().url(database, Drain.DOCUMENTS));
        }
        Map<String, String> config =
                source(bench, Map.of("couchdb.databases.regex", stem + ".*", "topic.shared", "users"));
        compare(bench, DATABASES + " databases", () -> Drain.curl(drain), config, (long) each * DATABASES);
        databases.forEach(Database::drop);
    }

    static Map<String, String> source(Bench bench, Map<String, String> settings) throws IOException {
        Map<String, String> config = Cluster.shippedSettings("couchdb-source.json");
        config.put("couchdb.url", bench.couch().url);
        config.putAll(settings);
        return config;
    }

    @CanIgnoreReturnValue
    static Bench.Round compare(Bench bench, String label, Bench.Timed drain, Map<String, String> config, long records)
            throws Exception {
        Cluster cluster = bench.cluster();
        // Warms the worker and the broker.
        cluster.load(config, Math.min(records, WARM_UP));
        return bench.compare(label, drain, () -> cluster.load(config, records));
    }
}
