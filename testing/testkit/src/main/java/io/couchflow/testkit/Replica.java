// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One node's shard files of a database, read and written with no quorum, so that no other node learns of it. */
public final class Replica {
    private final CouchDbNode node;
    private final Database database;

    Replica(CouchDbNode node, Database database) {
        this.node = node;
        this.database = database;
    }

    /**
     * Stores revisions under their own {@code _rev} or {@code _revisions}, as internal replication does. They stay on
     * this node while the cluster's lag is held, unless a quorum read of the document repairs the others.
     */
    public void deliver(String... json) {
        JsonNode shardMap = shardMap();
        Stream.of(json)
                .collect(Collectors.groupingBy(
                        document -> rangeOf(TestJson.parse(document).path("_id").asText())))
                .forEach((range, documents) -> node.request(
                        "POST",
                        shard(shardMap, range) + "/_bulk_docs",
                        "{\"new_edits\":false,\"docs\":[" + String.join(",", documents) + "]}"));
    }

    public void purge(String id, String rev) {
        node.request("POST", shard(shardMap(), rangeOf(id)) + "/_purge", Map.of(id, List.of(rev)));
    }

    private String rangeOf(String id) {
        JsonNode place = node.request("GET", database.path() + "/_shards" + RestClient.segment(id), null);
        return place.path("range").asText();
    }

    /** The leaf revisions, deleted ones included, by document id. */
    public Map<String, Set<String>> leaves() {
        Map<String, Set<String>> leaves = new HashMap<>();
        JsonNode shardMap = shardMap();
        for (String range : ranges(shardMap)) {
            for (JsonNode row : node.request("GET", shard(shardMap, range) + "/_changes?style=all_docs", null)
                    .path("results")) {
                leaves.put(row.path("id").asText(), new TreeSet<>(row.findValuesAsText("rev")));
            }
        }
        return leaves;
    }

    /** The shards' ranges, such as {@code 00000000-7fffffff}, in order. */
    public List<String> ranges() {
        return ranges(shardMap());
    }

    private List<String> ranges(JsonNode shardMap) {
        Set<String> ranges = new TreeSet<>();
        shardMap.path("by_node").path(node.name()).forEach(range -> ranges.add(range.asText()));
        return List.copyOf(ranges);
    }

    private JsonNode shardMap() {
        return node.request("GET", "/_node/_local/_dbs" + database.path(), null);
    }

    private String shard(JsonNode shardMap, String range) {
        StringBuilder name = new StringBuilder("shards/" + range + "/" + database.name());
        shardMap.path("shard_suffix").forEach(character -> name.appendCodePoint(character.asInt()));
        return "/_node/_local" + RestClient.segment(name.toString());
    }
}
