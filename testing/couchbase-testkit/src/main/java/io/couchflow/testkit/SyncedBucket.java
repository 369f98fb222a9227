// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.couchbase.mock.deps.org.apache.http.HttpEntityEnclosingRequest;
import com.couchbase.mock.deps.org.apache.http.util.EntityUtils;
import com.couchbase.mock.httpio.HandlerUtil;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Couchbase's mock with documents as Sync Gateway stores them. The mock has no SQL++, so this answers in its place: a
 * search of {@code system:indexes} with the index's name, and any other statement with a range of that index.
 */
public final class SyncedBucket implements AutoCloseable {
    public final MockCouchbase mock;
    /** The bodies of the query requests so far. */
    public final List<JsonNode> queries = new CopyOnWriteArrayList<>();

    private final String indexName;
    private final TreeMap<Long, Map<String, Object>> index = new TreeMap<>();
    private final Map<String, Long> sequences = new HashMap<>();

    /** An index named with an {@code x} means that {@code _sync} is an xattr. An empty name means no index. */
    public SyncedBucket(String indexName, Duration latency) {
        this.indexName = indexName;
        this.mock = MockCouchbase.start(latency);
        mock.onQuery((request, response, context) -> {
            JsonNode query =
                    TestJson.parse(EntityUtils.toString(((HttpEntityEnclosingRequest) request).getEntity(), "UTF-8"));
            queries.add(query);
            HandlerUtil.makeJsonResponse(
                    response,
                    "{\"requestID\":\"1\",\"results\":" + TestJson.write(rows(query)) + ",\"status\":\"success\"}");
        });
    }

    /** Writes a document and its entry in the index. A null body deletes it. */
    public synchronized void commit(String id, long seq, Object rev, @Nullable String body) {
        Map<String, Object> entry = new HashMap<>(Map.of("id", id, "sequence", seq, "rev", rev));
        if (body == null) {
            entry.put("flags", 1);
        }
        Optional.ofNullable(sequences.put(id, seq)).ifPresent(index::remove);
        index.put(seq, entry);
        store(id, seq, rev, body);
    }

    /** Removes a document and its entry, without a new sequence. */
    public synchronized void purge(String id) {
        Optional.ofNullable(sequences.remove(id)).ifPresent(index::remove);
        mock.remove(id);
    }

    /** Changes the document alone, as a write does that comes between a query and its fetch. */
    public void store(String id, long seq, Object rev, @Nullable String body) {
        String sync = "\"_sync\":" + TestJson.write(Map.of("sequence", seq, "rev", rev));
        if (body == null) {
            mock.remove(id);
        } else if (indexName.contains("_x")) {
            mock.put(id, body, "{" + sync + "}");
        } else {
            mock.put(id, "{" + sync + "," + body.substring(1), null);
        }
    }

    private synchronized List<Map<String, Object>> rows(JsonNode query) {
        if (query.path("statement").asText().contains("system:indexes")) {
            return indexName.isEmpty() ? List.of() : List.of(Map.of("name", indexName));
        }
        return index
                .subMap(
                        query.path("$after").asLong(),
                        false,
                        query.path("$upTo").asLong(),
                        true)
                .values()
                .stream()
                .limit(query.path("$size").asLong())
                .toList();
    }

    @Override
    public void close() {
        mock.close();
    }
}
