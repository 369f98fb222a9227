// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import java.util.HashMap;
import java.util.Map;

/** What a plain, a selector and a view copy must hold, by id, as the server itself answers. */
record Oracle(Map<String, JsonNode> all, Map<String, JsonNode> selected, Map<String, JsonNode> emitted) {
    static final String SELECTOR = "{\"on\":true}";
    static final String VIEW = "copy/on";
    static final String DESIGN = """
            {"_id": "_design/copy", "autoupdate": false, "views": {"on": {"map":
              "function (doc) { if (doc.on) emit(doc._id, {type: doc.type, twice: 2 * doc.n}) }"}}}
            """;

    /** Only once the replicas agree: any of them may answer. */
    static Oracle of(CouchDbClient server, Database database) {
        Oracle oracle = new Oracle(database.documents(), new HashMap<>(), new HashMap<>());
        String query = "{\"selector\":" + SELECTOR + ",\"limit\":" + (oracle.all.size() + 1) + "}";
        for (JsonNode document :
                server.request("POST", database.path() + "/_find", query).path("docs")) {
            oracle.selected.put(document.get("_id").asText(), document);
        }
        for (JsonNode row : server.request("GET", database.path() + "/_design/copy/_view/on", null)
                .path("rows")) {
            String id = row.get("id").asText();
            oracle.emitted.put(
                    id,
                    ((ObjectNode) row.get("value"))
                            .set("_rev", oracle.all.get(id).get("_rev")));
        }
        return oracle;
    }
}
