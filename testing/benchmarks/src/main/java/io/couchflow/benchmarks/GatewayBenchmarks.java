// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.couchbase.client.java.Collection;
import com.google.common.collect.Iterators;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.MockCouchbase;
import io.couchflow.testkit.SampleDocuments;
import io.couchflow.testkit.SyncGateway;
import io.couchflow.testkit.SyncedBucket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The Sync Gateway source into a topic on a warm worker, with the shipped converters and producer settings. */
final class GatewayBenchmarks {
    private static final Duration LATENCY = Duration.ofMillis(1);
    /** One get after another takes half a minute for so many. */
    private static final int MAX_QUERIED = 20_000;

    private GatewayBenchmarks() {}

    static void rest(Bench bench) throws Exception {
        SyncGateway gateway = SyncGateway.real().orElse(null);
        if (gateway == null) {
            Bench.print("%-44s skipped: SYNC_GATEWAY_URL names no real gateway", "gateway");
            return;
        }
        try (GatewayDatabase db = gateway.createDatabase()) {
            Iterators.partition(
                            SampleDocuments.SHOP.generate(bench.documents, 1).iterator(), 2000)
                    .forEachRemaining(batch -> db.write(db.name(), batch));
            List<String> drain = List.of(gateway.adminUrl() + "/" + db.name() + "/_changes?include_docs=true");
            Map<String, String> config = Cluster.shippedSettings("sync-gateway-source.json");
            config.put("syncgateway.url", gateway.adminUrl());
            config.put("syncgateway.keyspaces", db.name());
            bench.inRounds(() ->
                    TopicBenchmarks.compare(bench, "gateway SHOP", () -> Drain.curl(drain), config, bench.documents));
        }
    }

    /** On Couchbase's mock. The baseline is given the ids, and writes to no topic. */
    static void query(Bench bench) throws Exception {
        List<String> documents = SampleDocuments.SHOP
                .generate(Math.min(bench.documents, MAX_QUERIED), 1)
                .toList();
        try (SyncedBucket bucket = new SyncedBucket("sg_allDocs_x1", LATENCY);
                var sdk = com.couchbase.client.java.Cluster.connect(
                        bucket.mock.connectionString(), MockCouchbase.BUCKET, bucket.mock.password())) {
            for (int i = 0; i < documents.size(); i++) {
                // The mock crashes on looking up any other text than ASCII.
                bucket.commit("d" + i, i + 1L, "1-a", documents.get(i).replaceAll("\\P{ASCII}", "?"));
            }
            Collection collection = sdk.bucket(MockCouchbase.BUCKET).defaultCollection();
            collection.get("d0");
            Bench.Timed gets = () -> {
                long start = System.nanoTime();
                IntStream.range(0, documents.size()).forEach(i -> collection.get("d" + i));
                return Bench.secondsSince(start);
            };
            Map<String, String> config = Cluster.shippedSettings("sync-gateway-query-source.json");
            config.put("feed", "query");
            config.putAll(bucket.mock.settings());
            bench.inRounds(() -> TopicBenchmarks.compare(bench, "query SHOP", gets, config, documents.size()));
        }
    }
}
