// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.Map;

/** The CouchDB source into a topic on a warm worker, with the shipped converters and producer settings. */
final class TopicBenchmarks {
    private static final int WARM_UP = 50_000;

    private TopicBenchmarks() {}

    static void wholeDatabase(Bench bench) throws Exception {
        DataSet data = bench.dataSet();
        Map<String, String> config = source(
                bench, Map.of("couchdb.databases", bench.couch().database(data).name()));
        Bench.Round round = compare(bench, "topic " + data, bench.drain(data), config, data.size());
        if (bench.cluster().has(Cloudant.CLASS)) {
            Map<String, String> peer = Cloudant.source(bench, data);
            round.against("Cloudant connector", () -> {
                warmUp(bench, peer, data.size());
                return bench.cluster().load(peer, data.size());
            });
        }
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
        warmUp(bench, config, records);
        return bench.compare(label, drain, () -> bench.cluster().load(config, records));
    }

    private static void warmUp(Bench bench, Map<String, String> config, long records) throws Exception {
        bench.warmUp(() -> bench.cluster().load(config, Math.min(records, WARM_UP)));
    }
}
