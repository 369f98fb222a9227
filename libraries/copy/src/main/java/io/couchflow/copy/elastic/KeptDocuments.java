// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.collect.Lists;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.SearchDocument;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps deleted documents in an index. Each is read and written whole, because Elasticsearch's own update takes no
 * external version.
 */
record KeptDocuments(SearchClient client, ColumnRules rules, String alias, Instant now) {
    private static final int IDS_PER_REQUEST = 200;

    /** Marks those of the documents that are there and have no mark yet. */
    Stream<BulkAction> mark(List<String> ids) {
        return actions(ids, false);
    }

    /** Brings marked documents under the present rules. */
    Stream<BulkAction> rewrite(List<String> ids) {
        return actions(ids, true);
    }

    private Stream<BulkAction> actions(List<String> ids, boolean marked) {
        return Lists.partition(ids, IDS_PER_REQUEST).stream().flatMap(some -> {
            List<BulkAction> actions = new ArrayList<>();
            sources(some).forEach((id, source) -> {
                // One that has no such field was written before deletes were kept, under masks that nothing tells.
                if (!(JsonTree.parse(source).path(Column.DELETED).value() instanceof Boolean deleted)) {
                    actions.add(BulkAction.delete(alias, id));
                } else if (deleted == marked) {
                    actions.add(BulkAction.put(alias, SearchDocument.kept(id, source, rules), now));
                }
            });
            return actions.stream();
        });
    }

    /** Reading by id needs no refresh. The bytes keep the digits that a double would lose. */
    private Map<String, byte[]> sources(List<String> ids) {
        HttpReply reply = client.send("POST", null, Map.of("ids", ids), alias, "_mget");
        Map<String, byte[]> sources = new HashMap<>();
        List<SearchError> errors = client.read(reply, json -> read(json, reply.body(), sources));
        if (!errors.isEmpty()) {
            throw client.failure(errors.get(0));
        }
        return sources;
    }

    private static List<SearchError> read(JsonParser json, byte[] body, Map<String, byte[]> sources)
            throws IOException {
        List<SearchError> errors = new ArrayList<>();
        JsonFields.eachIn(json, "docs", () -> {
            String[] id = {""};
            JsonFields.each(json, field -> {
                switch (field) {
                    case "_id" -> id[0] = json.getText();
                    case "_source" -> sources.put(id[0], Json.slice(json, body));
                    case "error" -> errors.add(SearchError.ofGet(JsonTree.read(json)));
                    default -> {}
                }
            });
        });
        return errors;
    }
}
