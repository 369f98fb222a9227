// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.http.HttpReply;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The index of Couchflow's own records. They are read by id, which needs no refresh. */
final class StateIndex {
    private static final String INDEX = "couchflow_state";
    /** It marks the index as Couchflow's, and a write to it never creates one: see {@link Indices}. */
    private static final String ALIAS = "couchflow_State";

    private static final String VERSION = "1";

    /** The condition of a write that only creates. */
    static final String NEW = "op_type=create";

    /** @param unchanged the condition of a write that replaces just this record */
    record Entry(JsonTree fields, String unchanged) {}

    private final SearchClient client;

    StateIndex(SearchClient client) {
        this.client = client;
    }

    /** Reads before it writes, since the address may be another server's: to CouchDB, a PUT makes a database. */
    void ensure() {
        HttpReply found = client.send("GET", null, null, INDEX, "_alias");
        SearchError error = SearchError.of(found);
        if (error.isMissingIndex()) {
            Map<String, Object> layout = new HashMap<>(Indices.REPLICA_IF_POSSIBLE);
            layout.put("index.number_of_shards", 1);
            if (!Indices.create(client, INDEX, ALIAS, Map.of("mappings", Map.of("dynamic", false)), layout)) {
                ensure();
            }
        } else if (error.type().isEmpty() && (found.status() == 404 || found.status() == 400)) {
            throw client.failure(
                    Reason.TARGET, "what answers there is not Elasticsearch. Give its address without an index");
        } else if (!client.accepted(found).path(INDEX, "aliases", ALIAS).isObject()) {
            throw Indices.foreign(client, INDEX);
        }
    }

    /** Judged by this index's number of replicas, which needs no privilege to monitor the cluster. */
    boolean isOnOneNode() {
        HttpReply reply = client.send("GET", null, null, INDEX, "_settings");
        if (SearchError.of(reply).isDenial()) {
            return false;
        }
        JsonTree settings = client.accepted(reply).path(INDEX, "settings", "index");
        return settings.text("auto_expand_replicas").equals("0-1")
                && settings.text("number_of_replicas").equals("0");
    }

    Optional<Entry> get(String id) {
        return getWhilePresent(List.of(id)).stream().findFirst();
    }

    /** Gives every record with its id. Unlike the other reads, it is a search. */
    void each(BiConsumer<String, JsonTree> records) {
        IndexQueries queries = new IndexQueries(client, ALIAS);
        queries.refresh();
        queries.each(IndexQueries.ALL, IndexQueries.WHOLE, hit -> records.accept(hit.text("_id"), hit.path("_source")));
    }

    /** The records up to the first that is missing. */
    List<Entry> getWhilePresent(List<String> ids) {
        List<Entry> entries = new ArrayList<>();
        HttpReply reply = client.send("POST", null, Map.of("ids", ids), ALIAS, "_mget");
        for (JsonTree found : client.accepted(reply).path("docs").elements()) {
            SearchError error = SearchError.ofGet(found.path("error"));
            if (!error.type().isEmpty() && !error.isMissingIndex()) {
                throw client.failure(error);
            }
            if (!found.text("found").equals("true")) {
                break;
            }
            if (!found.text("_source", "version").equals(VERSION)) {
                throw TargetException.refused(
                        INDEX + " was written by a newer release of Couchflow. Upgrade this one.");
            }
            entries.add(new Entry(found.path("_source"), unchanged(found)));
        }
        return entries;
    }

    /** Returns the condition for the next write, or nothing if this one's was not met. */
    Optional<String> put(String id, Map<String, String> fields, @Nullable String condition) {
        Map<String, String> record = new TreeMap<>(fields);
        record.put("version", VERSION);
        HttpReply reply = client.send("PUT", condition, record, ALIAS, "_doc", id);
        return reply.status() == 409 ? Optional.empty() : Optional.of(unchanged(client.accepted(reply)));
    }

    void delete(String id) {
        HttpReply reply = client.send("DELETE", null, null, ALIAS, "_doc", id);
        if (!reply.isOk() && reply.status() != 404) {
            throw client.failure(SearchError.of(reply));
        }
    }

    /** It counts as an outage, so the run opens the target again and rereads its state. */
    TargetException conflict(String what) {
        return client.failure(Reason.OUTAGE, "another run has changed " + what);
    }

    private static String unchanged(JsonTree answer) {
        return "if_seq_no=" + answer.text("_seq_no") + "&if_primary_term=" + answer.text("_primary_term");
    }
}
