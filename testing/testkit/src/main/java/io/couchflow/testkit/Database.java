// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One database of a {@link CouchDb}, written without regard to revisions. */
public final class Database {
    private static final int MAX_ASKS_AFTER_DROP = 10_000;

    private final CouchDbClient server;
    private final String name;

    Database(CouchDbClient server, String name) {
        this.server = server;
        this.name = name;
    }

    public String name() {
        return name;
    }

    /** The percent-encoded name behind a slash. */
    public String path() {
        return RestClient.segment(name);
    }

    public void put(String... json) {
        put(List.of(json));
    }

    /** Creates or overwrites documents in one request. Each has an {@code _id}, and no two have the same. */
    public void put(List<String> json) {
        List<String> ids = json.stream().map(Database::id).toList();
        Map<String, String> revisions = liveRevisions(ids);
        write(IntStream.range(0, json.size())
                .mapToObj(i -> withRevision(json.get(i), revisions.get(ids.get(i))))
                .toList());
    }

    /** Deletes live documents, leaving tombstones with no body. */
    public void delete(String... ids) {
        Map<String, String> revisions = liveRevisions(List.of(ids));
        write(Arrays.stream(ids).map(id -> tombstone(id, revisions.get(id))).toList());
    }

    /** Stores a document under its own {@code _rev}, as replication does, which can make a conflict. */
    public void replicate(String json) {
        server.request("POST", path() + "/_bulk_docs", "{\"new_edits\":false,\"docs\":[" + json + "]}");
    }

    /** The live documents by id, without design documents. */
    public Map<String, JsonNode> documents() {
        Map<String, JsonNode> documents = new LinkedHashMap<>();
        for (JsonNode row : server.request("GET", path() + "/_all_docs?include_docs=true", null)
                .path("rows")) {
            String id = row.path("id").asText();
            if (!id.startsWith("_design/")) {
                documents.put(id, row.path("doc"));
            }
        }
        return documents;
    }

    public void drop() {
        server.request("DELETE", path(), null);
        // The shard map stays in a cache for a moment, and until then the name cannot be used again.
        int asks = 0;
        while (server.admin.answers(path() + "/_shards")) {
            if (++asks > MAX_ASKS_AFTER_DROP) {
                throw new IllegalStateException(name + " is still there");
            }
        }
    }

    private Map<String, String> liveRevisions(List<String> ids) {
        Map<String, String> revisions = new HashMap<>();
        for (JsonNode row : server.request("POST", path() + "/_all_docs", Map.of("keys", ids))
                .path("rows")) {
            JsonNode value = row.path("value");
            if (value.has("rev") && !value.path("deleted").asBoolean()) {
                revisions.put(row.path("id").asText(), value.path("rev").asText());
            }
        }
        return revisions;
    }

    /** Writes without looking up revisions, which takes a third of the time. */
    public void write(List<String> json) {
        String body = "{\"docs\":[" + String.join(",", json) + "]}";
        for (JsonNode result : server.request("POST", path() + "/_bulk_docs", body)) {
            if (result.has("error")) {
                throw new IllegalStateException(name + " refused a document: " + result);
            }
        }
    }

    private static String id(String json) {
        JsonNode id = TestJson.parse(json).path("_id");
        if (!id.isTextual()) {
            throw new IllegalArgumentException("Every document needs an _id that is a string");
        }
        return id.asText();
    }

    // Splicing keeps numbers as they were written. Of two _rev keys, CouchDB takes the last.
    private static String withRevision(String json, @Nullable String revision) {
        return revision == null ? json : json.substring(0, json.lastIndexOf('}')) + ",\"_rev\":\"" + revision + "\"}";
    }

    private String tombstone(String id, @Nullable String revision) {
        if (revision == null) {
            throw new IllegalArgumentException(name + " has no live document " + id);
        }
        return TestJson.write(Map.of("_id", id, "_rev", revision, "_deleted", true));
    }

    /** Purges every revision of some documents, live or deleted. */
    public void purge(String... ids) {
        Map<String, List<String>> leaves = new HashMap<>();
        for (JsonNode row : server.request(
                        "POST", path() + "/_changes?style=all_docs&filter=_doc_ids", Map.of("doc_ids", List.of(ids)))
                .path("results")) {
            leaves.put(row.path("id").asText(), row.findValuesAsText("rev"));
        }
        if (!leaves.isEmpty()) {
            server.request("POST", path() + "/_purge", leaves);
        }
    }
}
