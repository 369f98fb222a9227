// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.google.common.collect.Lists;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.flatten.SearchDocument;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Questions to one index, whose answers are whole or else a failure. */
record IndexQueries(SearchClient client, String index) {
    static final Map<String, Object> ALL = Map.of("match_all", Map.of());

    /** In place of some fields. */
    static final List<String> WHOLE = List.of("*");

    private static final int PAGE = 10_000;
    private static final int PAGE_OF_WHOLE = 500;
    /** Below the least limit that a cluster has on the clauses of a query. */
    private static final int FIELDS_PER_COUNT = 500;

    private static final String KEEP = "5m";
    private static final String FILTER =
            "filter_path=_scroll_id,timed_out,_shards.failed,hits.hits._id,hits.hits._version,hits.hits._source";

    static Map<String, Object> exists(String field) {
        return Map.of("exists", Map.of("field", field));
    }

    static Map<String, Object> term(String field, Object value) {
        return Map.of("term", Map.of(field, value));
    }

    /** For an index that several databases share. */
    static Map<String, Object> ofDatabase(String database) {
        return term(Column.Role.DATABASE.columnName, database);
    }

    /** Gives the ids of all that has been written and matches the query, some at a time. */
    void eachId(Map<String, Object> query, Consumer<List<String>> batches) {
        if (!refresh()) {
            return;
        }
        List<String> ids = new ArrayList<>();
        each(query, List.of(SearchDocument.REV), hit -> {
            ids.add(hit.text("_id"));
            if (ids.size() == PAGE_OF_WHOLE) {
                batches.accept(List.copyOf(ids));
                ids.clear();
            }
        });
        batches.accept(ids);
    }

    /** Lets searches see all that was written, if the user may ask for that. Says whether the index exists. */
    boolean refresh() {
        return !SearchError.of(client.send("POST", null, new byte[0], index, "_refresh"))
                .isMissingIndex();
    }

    /** Gives each hit, with some fields of its source, in no order. */
    void each(Map<String, Object> query, List<String> fields, Consumer<JsonTree> hits) {
        Map<String, Object> search = Map.of(
                "size",
                fields.equals(WHOLE) ? PAGE_OF_WHOLE : PAGE,
                "sort",
                List.of("_doc"),
                "query",
                query,
                "version",
                true,
                "_source",
                fields.equals(WHOLE) ? true : fields);
        JsonTree page = whole(client.send("POST", FILTER + "&scroll=" + KEEP, search, index, "_search"));
        while (!page.path("hits", "hits").elements().isEmpty()) {
            page.path("hits", "hits").elements().forEach(hits);
            page = whole(client.send(
                    "POST", FILTER, Map.of("scroll", KEEP, "scroll_id", page.text("_scroll_id")), "_search", "scroll"));
        }
        client.send("DELETE", null, Map.of("scroll_id", page.text("_scroll_id")), "_search", "scroll");
    }

    /** How many documents match each query. */
    List<Long> count(List<Map<String, Object>> queries) {
        List<Long> counts = new ArrayList<>();
        for (List<Map<String, Object>> some : Lists.partition(queries, FIELDS_PER_COUNT)) {
            Map<String, Object> search =
                    Map.of("size", 0, "aggs", Map.of("each", Map.of("filters", Map.of("filters", some))));
            whole(client.send("POST", null, search, index, "_search"))
                    .path("aggregations", "each", "buckets")
                    .elements()
                    .forEach(bucket -> counts.add(Long.parseLong(bucket.text("doc_count"))));
        }
        return counts;
    }

    private JsonTree whole(HttpReply reply) {
        JsonTree answer = client.accepted(reply);
        if (!answer.text("_shards", "failed").equals("0")
                || answer.text("timed_out").equals("true")) {
            throw client.failure(Reason.OUTAGE, "some shards of " + Json.quote(index) + " did not answer");
        }
        return answer;
    }
}
