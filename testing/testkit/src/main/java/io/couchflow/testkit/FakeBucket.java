// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The state of one database of a {@link FakeGateway}. Its one user has the same channels in every collection. */
final class FakeBucket {
    record Revision(long seq, int generation, ObjectNode body, Set<String> channels, boolean deleted) {
        String rev() {
            return generation + "-" + Long.toHexString(seq);
        }
    }

    /** From one sequence until another. */
    record Period(long start, long end) {}

    static final class Document {
        Revision current = new Revision(0, 0, JsonNodeFactory.instance.objectNode(), Set.of(), true);
        /** The channels that it was in after each write. */
        final TreeMap<Long, Set<String>> history = new TreeMap<>(Map.of(0L, Set.of()));
        /** By channel, the revision with which it left. */
        final Map<String, Revision> left = new HashMap<>();

        boolean wasIn(String channel, Period period) {
            return history.subMap(history.floorKey(period.start()), period.end()).values().stream()
                    .anyMatch(channels -> channels.contains(channel));
        }
    }

    final JsonNode config;
    final Map<String, Map<String, Document>> keyspaces = new HashMap<>();
    /** By channel, the sequence of the grant. */
    final Map<String, Long> granted = new HashMap<>();

    final Map<String, Period> revoked = new HashMap<>();
    /** Sequences that were given out, and that the feed has stopped waiting for. */
    final TreeSet<Long> skipped = new TreeSet<>();

    long counter;
    long userSeq;
    String login = "";
    boolean online = true;

    FakeBucket(String name, JsonNode config) {
        this.config = config;
        config.at("/scopes/app/collections")
                .fieldNames()
                .forEachRemaining(collection -> keyspaces.put(name + ".app." + collection, new HashMap<>()));
        if (keyspaces.isEmpty()) {
            keyspaces.put(name, new HashMap<>());
        }
    }

    Revision write(Map<String, Document> collection, ObjectNode body, long seq) {
        Document document = collection.computeIfAbsent(body.path("_id").asText(), id -> new Document());
        Revision next = new Revision(
                seq, document.current.generation() + 1, body, texts(body.path("channels")), body.has("_deleted"));
        body.put("_rev", next.rev());
        document.current.channels().forEach(channel -> document.left.put(channel, next));
        document.left.keySet().removeAll(next.channels());
        document.history.put(seq, next.channels());
        document.current = next;
        return next;
    }

    void putUser(String name, JsonNode user) {
        Set<String> channels = texts(user.findPath("admin_channels"));
        login = name + ":" + user.path("password").asText();
        userSeq = ++counter;
        granted.forEach((channel, since) -> revoked.put(channel, new Period(since, userSeq)));
        granted.keySet().retainAll(channels);
        channels.forEach(channel -> granted.putIfAbsent(channel, userSeq));
        revoked.keySet().removeAll(channels);
    }

    boolean userMayRead(Revision revision) {
        return !Collections.disjoint(revision.channels(), granted.keySet());
    }

    private static Set<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    }
}
