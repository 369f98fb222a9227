// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.errors.TargetException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import java.util.HashMap;
import java.util.Map;

/** An index to be made, with the alias that marks it as Couchflow's. */
record NewIndex(SearchClient client, String name, String alias, Map<String, Object> definition) {
    /** A replica where there is a second node for it. With a fixed one, a single node's health is yellow. */
    static final Map<String, Object> REPLICA_IF_POSSIBLE = Map.of("index.auto_expand_replicas", "0-1");

    private static final String SETTINGS = "settings";

    /**
     * Says whether it did: it does not if the index exists.
     *
     * @param layout settings of shards and replicas. They are left out for a service that decides those itself.
     */
    boolean create(Map<String, Object> layout) {
        HttpReply reply = client.send("PUT", null, body(layout), name);
        SearchError error = SearchError.of(reply);
        if (error.type().equals("resource_already_exists_exception")) {
            return false;
        }
        // The name is an alias's or a data stream's.
        if (error.reason().contains("already exists")) {
            throw Indices.foreign(client, name);
        }
        if (error.isMissingIndex()) {
            throw client.failure(TargetException.Reason.TARGET, Json.quote(error.reason()));
        }
        if (error.status() == 400 && !layout.isEmpty()) {
            return create(Map.of());
        }
        client.accepted(reply);
        return true;
    }

    private Map<String, Object> body(Map<String, Object> layout) {
        Map<Object, Object> settings = new HashMap<>(layout);
        if (definition.get(SETTINGS) instanceof Map<?, ?> own) {
            settings.putAll(own);
        }
        Map<String, Object> body = new HashMap<>(definition);
        body.put(SETTINGS, settings);
        body.put("aliases", Map.of(alias, Map.of()));
        return body;
    }
}
