// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the answers of {@code _bulk_get} and {@code _bulk_docs}. */
final class BulkAnswers {
    private static final Pattern REVISION = Pattern.compile("\\d{1,18}-");

    private BulkAnswers() {}

    /** The results come in the order of the ids. */
    static Map<String, Leaves> leaves(HttpReply reply, List<String> ids) {
        List<Leaves> found = new ArrayList<>(ids.size());
        reply.read(parser -> {
            JsonFields.eachIn(parser, "results", () -> found.add(leavesOfOne(parser, reply)));
            return found;
        });
        requireCount(reply, found, ids.size());
        Map<String, Leaves> byId = new HashMap<>();
        for (int i = 0; i < ids.size(); i++) {
            byId.put(ids.get(i), found.get(i));
        }
        return byId;
    }

    static List<TargetDatabase.Result> results(HttpReply reply, int revisions) {
        List<TargetDatabase.Result> results = new ArrayList<>(revisions);
        List<JsonTree> answers = reply.tree().elements();
        // A 202 that does not say which revisions lack a quorum may mean any of them.
        boolean allLackQuorum = reply.status() == 202 && answers.stream().noneMatch(BulkAnswers::isOnlyAccepted);
        for (JsonTree result : answers) {
            if (result.text("error").isEmpty() && result.text("rev").isEmpty()) {
                throw reply.malformed("has a result with neither a revision nor an error");
            }
            results.add(new TargetDatabase.Result(
                    result.text("error"), result.text("reason"), allLackQuorum || isOnlyAccepted(result)));
        }
        requireCount(reply, results, revisions);
        return results;
    }

    private static boolean isOnlyAccepted(JsonTree result) {
        return result.text("accepted").equals("true");
    }

    private static Leaves leavesOfOne(JsonParser parser, HttpReply reply) throws IOException {
        List<JsonText> revisions = new ArrayList<>(1);
        JsonFields.eachIn(
                parser,
                "docs",
                () -> JsonFields.each(parser, name -> {
                    if (name.equals("ok")) {
                        revisions.add(revision(Json.slice(parser, reply.body()), reply));
                    } else if (name.equals("error")) {
                        throwUnlessNotFound(JsonTree.read(parser), reply);
                    }
                }));
        return Leaves.of(revisions);
    }

    private static JsonText revision(byte[] json, HttpReply reply) {
        JsonText document = requireNonNull(JsonText.parse(json));
        JsonText rev = document.member("_rev");
        if (rev == null || !rev.isString() || !REVISION.matcher(rev.scalar()).lookingAt()) {
            throw reply.malformed("has a document without a valid revision");
        }
        return document;
    }

    private static void throwUnlessNotFound(JsonTree error, HttpReply reply) {
        switch (error.text("error")) {
            case "not_found" -> {}
            case "illegal_docid", "bad_request" ->
                throw new TargetDatabase.RequestRefused("CouchDB says " + Json.quote(error.text("reason")) + ".");
            default ->
                throw reply.malformed("has the error " + Json.quote(error.text("error")) + " in place of a document");
        }
    }

    private static void requireCount(HttpReply reply, List<?> results, int expected) {
        if (results.size() != expected) {
            throw reply.malformed("has " + results.size() + " results for " + expected + " documents");
        }
    }
}
