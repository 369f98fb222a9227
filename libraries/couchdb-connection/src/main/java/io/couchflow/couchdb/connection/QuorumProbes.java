// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;

/**
 * No read tells how many replicas answered, so a lagging one alone looks like the whole cluster. A write does tell. A
 * probe deletes a local document that never existed, which stores nothing and appears in no feed.
 */
public final class QuorumProbes {
    private final int shards;
    private final boolean partitioned;

    /** @param info the answer to {@code GET /database} */
    public QuorumProbes(JsonTree info) {
        this.shards = info.path("cluster", "q").value() instanceof Integer q ? q : 1;
        this.partitioned = info.text("props", "partitioned").equals("true");
    }

    /** A body for {@code _bulk_docs}, with a probe for each shard of the documents, since those may lie on different nodes. */
    public byte[] covering(Collection<String> ids) {
        Set<Long> uncovered = new HashSet<>();
        ids.forEach(id -> uncovered.add(shardOf(id)));
        List<Map<String, Object>> probes = new ArrayList<>();
        for (int number = 0; !uncovered.isEmpty(); number++) {
            String id = "_local/couchflow-quorum-" + number;
            if (uncovered.remove(shardOf(id))) {
                probes.add(ImmutableMap.of("_id", id, "_deleted", true));
            }
        }
        return new JsonTree(Map.of("docs", probes)).toJson();
    }

    /** Throws a retriable failure unless a successful answer shows that a majority took every probe. */
    public static void requireMajority(String database, HttpReply reply) {
        List<JsonTree> results = reply.tree().elements();
        String errors = results.stream()
                .filter(result -> !result.text("error").isEmpty())
                .map(result -> " CouchDB says " + Json.quote(result.text("error") + ": " + result.text("reason")) + ".")
                .findFirst()
                .orElse("");
        if (reply.status() == 202 || results.isEmpty() || !errors.isEmpty()) {
            throw ServerException.retriable(
                    "Fewer than a majority of the replicas of " + database + " take writes." + errors);
        }
    }

    /** CouchDB divides the CRC-32 of ids, or of their partitions, into equal ranges. */
    private long shardOf(String id) {
        int colon = partitioned && !id.startsWith("_") ? id.indexOf(':') : -1;
        CRC32 hash = new CRC32();
        hash.update((colon < 0 ? id : id.substring(0, colon)).getBytes(UTF_8));
        return (hash.getValue() * shards) >>> 32;
    }
}
