// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import okhttp3.HttpUrl;

/** Reads given revisions of a database's documents. A revision never changes, so any replica that has it will do. */
final class Revisions {
    /** More than any database has, so CouchDB waits for every replica that is up: only one of them may have a revision yet. */
    private static final String ALL_REPLICAS = "255";

    private static final String ATTACHMENTS = "_attachments";
    private static final int IDS_PER_REQUEST = 1000;

    private final RemoteDatabase database;

    Revisions(RemoteDatabase database) {
        this.database = database;
    }

    /**
     * Gives changes the bodies of their revisions. It leaves out one that compaction has removed: a later revision has
     * taken its place, and that is still to come in the feed.
     */
    List<Change> withBodies(List<Change> changes, boolean attachments, RequestLimits limits)
            throws InterruptedException {
        Map<String, String> revs = new HashMap<>();
        changes.forEach(change -> revs.put(change.id(), requireNonNull(change.rev())));
        Map<String, byte[]> bodies = bodies(revs, attachments, limits);
        revs.keySet().removeAll(bodies.keySet());
        Set<String> unknown = unknown(revs);
        if (!unknown.isEmpty()) {
            throw ServerException.retriable("No replica of " + database + " that is up has the listed revision of "
                    + Json.quote(unknown.iterator().next()) + ".");
        }
        return changes.stream()
                .filter(change -> bodies.containsKey(change.id()))
                .map(change -> change.withJson(bodies.get(change.id())))
                .toList();
    }

    /** Replaces the stubs of attachments with their bodies. */
    List<Change> withAttachments(List<Change> changes, RequestLimits limits) throws InterruptedException {
        List<Change> result = new ArrayList<>(changes.size());
        Map<String, Change> withStubs = new HashMap<>();
        for (Change change : changes) {
            if (change.json() != null && JsonText.of(change.json()).names().contains(ATTACHMENTS)) {
                withStubs.put(change.id(), change);
            } else {
                result.add(change);
            }
        }
        for (Change whole : withBodies(List.copyOf(withStubs.values()), true, limits)) {
            byte[] listed =
                    requireNonNull(requireNonNull(withStubs.get(whole.id())).json());
            JsonText attachments =
                    requireNonNull(JsonText.of(requireNonNull(whole.json())).member(ATTACHMENTS));
            result.add(whole.withJson(JsonText.of(listed).with(ATTACHMENTS, attachments.bytes())));
        }
        return result;
    }

    /** The bodies that the server still has, by id. */
    Map<String, byte[]> bodies(Map<String, String> revs, boolean attachments, RequestLimits limits)
            throws InterruptedException {
        HttpUrl.Builder url = bulkGet().addQueryParameter("attachments", Boolean.toString(attachments));
        return revs.isEmpty() ? Map.of() : bodiesIn(database.send(url, request(revs), limits));
    }

    static Map<String, byte[]> bodiesIn(HttpReply reply) {
        Map<String, byte[]> bodies = new HashMap<>();
        return reply.read(parser -> {
            JsonFields.eachIn(parser, "results", () -> {
                StringBuilder id = new StringBuilder();
                List<byte[]> found = new ArrayList<>();
                JsonFields.each(parser, field -> {
                    if (field.equals("id")) {
                        id.append(parser.getText());
                    } else if (field.equals("docs")) {
                        JsonFields.eachElement(
                                parser,
                                () -> JsonFields.each(parser, outcome -> {
                                    if (outcome.equals("ok")) {
                                        found.add(Json.slice(parser, reply.body()));
                                    } else if (!JsonTree.read(parser)
                                            .text("error")
                                            .equals("not_found")) {
                                        // Such as a replica's timeout, which must not pass for a compacted revision.
                                        throw reply.malformed("has an error for " + Json.quote(id.toString()));
                                    }
                                }));
                    }
                });
                found.forEach(body -> bodies.put(id.toString(), body));
            });
            return bodies;
        });
    }

    /** Those of some ids that any replica which is up knows, be it as a deleted document. */
    Set<String> onAnyReplica(Collection<String> ids) throws InterruptedException {
        Set<String> found = new HashSet<>();
        for (List<String> some : Iterables.partition(ids, IDS_PER_REQUEST)) {
            byte[] request = new JsonTree(Map.of("docs", Lists.transform(some, id -> Map.of("id", id)))).toJson();
            HttpReply reply =
                    database.post(bulkGet(), request, database.server().defaultLimits());
            List<JsonTree> results =
                    reply == null ? List.of() : reply.tree().path("results").elements();
            Set<String> unanswered = new HashSet<>(some);
            for (JsonTree result : results) {
                JsonTree outcome = result.path("docs").element(0);
                if (outcome.path("ok").isObject()) {
                    found.add(result.text("id"));
                }
                if (outcome.path("ok").isObject()
                        || outcome.text("error", "error").equals("not_found")) {
                    unanswered.remove(result.text("id"));
                }
            }
            // CouchDB 3.3 can fail the bulk request again and again while other nodes are in maintenance mode.
            for (String id : unanswered) {
                HttpReply leaves = database.server().get(urlOf(id).addQueryParameter("open_revs", "all"));
                boolean missing = leaves.status() == 404 && !leaves.lacksDatabase();
                if (!missing && hasLeaf(database.successful(leaves))) {
                    found.add(id);
                }
            }
        }
        return found;
    }

    /** Whether bodies can be fetched by revision, which takes a POST that a read-only proxy refuses. */
    boolean canFetch() throws InterruptedException {
        return database.post(bulkGet(), request(Map.of()), database.server().defaultLimits()) != null;
    }

    /** The revision before each of the given ones, where there is one. */
    Map<String, String> parents(Map<String, String> revs, RequestLimits limits) throws InterruptedException {
        Map<String, String> parents = new HashMap<>();
        if (revs.isEmpty()) {
            return parents;
        }
        HttpReply reply = database.send(bulkGet().addQueryParameter("revs", "true"), request(revs), limits);
        for (JsonTree result : reply.tree().path("results").elements()) {
            JsonTree history = result.path("docs").element(0).path("ok", "_revisions");
            String parent = history.path("ids").element(1).text();
            if (!parent.isEmpty()) {
                parents.put(result.text("id"), (Seqs.counter(history.text("start")) - 1) + "-" + parent);
            }
        }
        return parents;
    }

    /** The ids whose revision is in the history of no replica that is up. */
    Set<String> unknown(Map<String, String> revs) throws InterruptedException {
        if (revs.isEmpty()) {
            return Set.of();
        }
        Map<String, List<String>> lists = new HashMap<>();
        revs.forEach((id, rev) -> lists.put(id, List.of(rev)));
        HttpReply reply = database.post(
                database.url("_revs_diff"),
                new JsonTree(lists).toJson(),
                database.server().defaultLimits());
        if (reply != null) {
            return reply.tree().texts().keySet();
        }
        Set<String> unknown = new HashSet<>();
        for (var doc : revs.entrySet()) {
            if (!isKnown(doc.getKey(), doc.getValue())) {
                unknown.add(doc.getKey());
            }
        }
        return unknown;
    }

    /** With {@code latest}, a revision that is in the history is answered by the leaves that follow it. */
    private boolean isKnown(String id, String rev) throws InterruptedException {
        return hasLeaf(database.get(urlOf(id)
                .addQueryParameter("open_revs", new String(new JsonTree(List.of(rev)).toJson(), UTF_8))
                .addQueryParameter("latest", "true")));
    }

    private static boolean hasLeaf(HttpReply leaves) {
        return leaves.tree().elements().stream()
                .anyMatch(leaf -> leaf.path("ok").isObject());
    }

    private HttpUrl.Builder urlOf(String id) {
        return database.url(id.startsWith("_design/") ? id.split("/", 2) : new String[] {id})
                .addQueryParameter("r", ALL_REPLICAS);
    }

    private HttpUrl.Builder bulkGet() {
        return database.url("_bulk_get").addQueryParameter("r", ALL_REPLICAS);
    }

    private static byte[] request(Map<String, String> revs) {
        List<Map<String, String>> docs = revs.entrySet().stream()
                .map(doc -> Map.of("id", doc.getKey(), "rev", doc.getValue()))
                .toList();
        return new JsonTree(Map.of("docs", docs)).toJson();
    }
}
