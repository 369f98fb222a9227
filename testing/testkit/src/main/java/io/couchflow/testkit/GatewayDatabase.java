// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One database of a {@link SyncGateway}, with one user. A document is in the channels that its {@code channels} lists. */
public final class GatewayDatabase implements AutoCloseable {
    public static final String USER = "ann";
    public static final String PASSWORD = "päss:word";

    private static final Map<String, String> SYNC = Map.of("sync", "function (doc) { channel(doc.channels) }");

    private final SyncGateway gateway;
    private final String name;
    private final List<String> collections;
    /** The live revisions that were written through this, by keyspace and id. */
    private final Map<String, Map<String, String>> revisions = new HashMap<>();

    GatewayDatabase(SyncGateway gateway, String name, List<String> collections, Map<String, Object> more) {
        this.gateway = gateway;
        this.name = name;
        this.collections = collections;
        Map<String, Object> config = new HashMap<>(more);
        config.putAll(Map.of("bucket", name, "num_index_replicas", 0));
        config.putAll(
                collections.isEmpty() ? SYNC : Map.of("scopes", Map.of("app", Map.of("collections", each(SYNC)))));
        gateway.request("PUT", "/" + name + "/", config);
    }

    public String name() {
        return name;
    }

    public String keyspace(String collection) {
        return name + ".app." + collection;
    }

    /** Creates the user if need be, who from now on has just these channels, in every collection. */
    public void grant(String... channels) {
        Map<String, Object> access = Map.of("admin_channels", List.of(channels));
        Map<String, Object> user = new HashMap<>(
                collections.isEmpty() ? access : Map.of("collection_access", Map.of("app", each(access))));
        user.put("password", PASSWORD);
        gateway.request("PUT", "/" + name + "/_user/" + USER, user);
    }

    /** Creates or overwrites a document of the default collection. Returns its revision. */
    public String put(String id, String... channels) {
        write(name, List.of(TestJson.write(Map.of("_id", id, "channels", channels))));
        return requireNonNull(revisions(name).get(id));
    }

    public void delete(String id) {
        write(name, List.of(TestJson.write(Map.of("_id", id, "_deleted", true))));
        revisions(name).remove(id);
    }

    /** The gateway's feed says nothing of it. */
    public void purge(String id) {
        gateway.request("POST", "/" + name + "/_purge", Map.of(id, List.of("*")));
        revisions(name).remove(id);
    }

    /** Creates or overwrites documents in one request. Each has an {@code _id}, and no two have the same. */
    public void write(String keyspace, List<String> json) {
        Map<String, String> known = revisions(keyspace);
        List<JsonNode> documents = new ArrayList<>();
        for (String text : json) {
            ObjectNode document = (ObjectNode) TestJson.parse(text);
            String rev = known.get(document.path("_id").asText());
            documents.add(rev == null ? document : document.put("_rev", rev));
        }
        for (JsonNode result : gateway.request("POST", "/" + keyspace + "/_bulk_docs", Map.of("docs", documents))) {
            if (result.has("error")) {
                throw new IllegalStateException(keyspace + " refused a document: " + result);
            }
            known.put(result.path("id").asText(), result.path("rev").asText());
        }
    }

    /** The live documents' revisions by id. */
    public Map<String, String> revisions(String keyspace) {
        return revisions.computeIfAbsent(keyspace, unused -> new HashMap<>());
    }

    /** Such as {@code _offline}, {@code _online} or {@code _flush}. */
    public void command(String command) {
        gateway.request("POST", "/" + name + "/" + command, null);
    }

    /** After a flush a real gateway answers this with an error, but drops the database. */
    @Override
    public void close() {
        new RestClient(gateway.adminUrl(), Map.of()).send("DELETE", "/" + name + "/", null);
    }

    private Map<String, Object> each(Object value) {
        return collections.stream().collect(Collectors.toMap(collection -> collection, collection -> value));
    }
}
