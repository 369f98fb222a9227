// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.couchdb.ShardCounters.ShardCopy;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class IdleDatabasesIT {
    private static List<Database> create(CouchDbClient couch, String prefix, int count) {
        List<Database> databases = IntStream.range(0, count)
                .mapToObj(i -> couch.createDatabase(prefix + i, 4))
                .toList();
        databases.forEach(database -> database.put(docs(8, i -> "")));
        return databases;
    }

    private static long count(FaultProxy proxy, String endpoint) {
        return proxy.requests().stream()
                .filter(request -> request.contains(endpoint))
                .count();
    }

    @Test
    void onAClusterTheyAreNotReadUntilTheyChange() {
        CouchDbCluster cluster = CouchDbCluster.shared();
        List<Database> databases = create(cluster, "idle-", 3);
        try (FaultProxy proxy = FaultProxy.start(cluster.url());
                Mirror mirror = new Mirror(cluster)) {
            mirror.with("couchdb.url", proxy.url(), "couchdb.databases", "idle-0,idle-1,idle-2")
                    .with("connections", "2", "couchdb.poll.interval", "100ms")
                    .readUntil(() -> count(proxy, "_dbs_info") >= 20);
            // Each copy of a shard is news once.
            assertThat(count(proxy, "_changes")).isLessThanOrEqualTo(3 * (1 + 2 * 4));

            databases.get(1).put(doc("new", ""));
            mirror.readUntil(() -> mirror.documents("idle-1").containsKey("new"));
        }
    }

    @Test
    void aSeqGivesACounterForEachShardAndAnyOtherTextStandsForItself() {
        CouchDb couch = CouchDb.shared();
        Database database = couch.createDatabase();
        database.put(docs(600, i -> ""));
        String before =
                couch.request("GET", database.path(), null).path("update_seq").asText();
        database.put(doc("one more", ""));
        String after =
                couch.request("GET", database.path(), null).path("update_seq").asText();

        assertThat(ShardCounters.of(after))
                .hasSize(2)
                .containsOnlyKeys(ShardCounters.of(before).keySet());
        assertThat(ShardCounters.of(after).values())
                .filteredOn(ShardCounters.of(before)::containsValue)
                .hasSize(1);
        for (String other : List.of("", "42", "42-", "42-g1AAAA", "[42,\"x\"]")) {
            assertThat(ShardCounters.of(other)).isEqualTo(Map.of(new ShardCopy("", ""), other));
        }
    }

    @Test
    void noTermMakesTheDecoderFail() {
        byte[] tags = {97, 98, 100, 104, 106, 107, 108, 109, 110, 115, 119, 80, 0, 0, 0, 1, 3, -1};
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            byte[] term = new byte[1 + random.nextInt(30)];
            for (int at = 0; at < term.length; at++) {
                term[at] = at == 0 ? (byte) 131 : tags[random.nextInt(tags.length)];
            }
            assertThat(ShardCounters.of("1-" + Base64.getUrlEncoder().encodeToString(term)))
                    .isNotNull();
        }
    }

    /** Prints the requests in the second minute. */
    @Test
    @EnabledIfSystemProperty(named = "couchflow.slow", matches = "true", disabledReason = "It takes four minutes")
    void tenOfThemCostAClusterAboutWhatTheyCostOneNode() {
        try (CouchDb single = CouchDb.start();
                CouchDbCluster cluster = CouchDbCluster.start()) {
            List<CouchDbClient> both = List.of(single, cluster);
            both.forEach(couch -> create(couch, "idle-", 10));
            for (boolean dbUpdates : List.of(false, true)) {
                if (dbUpdates) {
                    both.forEach(couch -> couch.createDatabase("_global_changes", 2));
                }
                List<Integer> rates = both.parallelStream()
                        .map(IdleDatabasesIT::requestsInTheSecondMinute)
                        .toList();
                System.out.println("_db_updates " + dbUpdates + ": one node and three make " + rates);
                assertThat(rates.get(1)).isLessThan(2 * rates.get(0));
            }
        }
    }

    private static int requestsInTheSecondMinute(CouchDbClient couch) {
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror = new Mirror(couch).with("couchdb.url", proxy.url(), "couchdb.databases.regex", ".*")) {
            Instant start = Instant.now();
            mirror.readUntil(() -> Duration.between(start, Instant.now()).toMinutes() >= 1);
            int first = proxy.requests().size();
            mirror.readUntil(() -> Duration.between(start, Instant.now()).toMinutes() >= 2);
            return proxy.requests().size() - first;
        }
    }
}
