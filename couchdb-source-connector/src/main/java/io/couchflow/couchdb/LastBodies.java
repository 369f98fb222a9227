// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.ChangeRow;
import io.couchflow.feed.http.Fields;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Tree;
import io.couchflow.tables.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what deleted documents last held. */
final class LastBodies {
    private static final Set<String> STUB_FIELDS = Set.of("_id", "_rev", "_deleted");

    private LastBodies() {}

    /**
     * For each delete its own body, if it was written with one; or else the revision before it, until compaction
     * removes that; or else the bare stub. Each has {@code "_deleted":true}.
     */
    static Map<String, byte[]> of(RemoteDatabase database, List<ChangeRow> rows, Allowance allowance)
            throws InterruptedException {
        Map<String, byte[]> bodies = new HashMap<>();
        Map<String, String> bare = new HashMap<>();
        for (ChangeRow row : rows) {
            byte[] json = row.change().json();
            if (row.deleted() && json != null) {
                bodies.put(row.id(), json);
                if (row.change().rev() != null && isStub(json)) {
                    bare.put(row.id(), row.change().rev());
                }
            }
        }
        Map<String, String> parents = bare.isEmpty() ? bare : parents(database, bare, allowance);
        if (!parents.isEmpty()) {
            readBodies(database.send(database.url("_bulk_get"), request(parents), allowance), bodies);
        }
        return bodies;
    }

    private static boolean isStub(byte[] json) {
        Set<String> fields = new HashSet<>();
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            parser.nextToken();
            Fields.each(parser, fields::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return STUB_FIELDS.containsAll(fields);
    }

    private static Map<String, String> parents(RemoteDatabase database, Map<String, String> revs, Allowance allowance)
            throws InterruptedException {
        Reply reply =
                database.send(database.url("_bulk_get").addQueryParameter("revs", "true"), request(revs), allowance);
        Map<String, String> parents = new HashMap<>();
        for (Tree result : reply.tree().path("results").elements()) {
            Tree history = result.path("docs").element(0).path("ok", "_revisions");
            String parent = history.path("ids").element(1).text();
            if (!parent.isEmpty()) {
                parents.put(result.text("id"), (Seqs.counter(history.text("start")) - 1) + "-" + parent);
            }
        }
        return parents;
    }

    private static void readBodies(Reply reply, Map<String, byte[]> bodies) {
        reply.read(parser -> {
            Fields.eachIn(parser, "results", () -> {
                StringBuilder id = new StringBuilder();
                List<byte[]> found = new ArrayList<>();
                Fields.each(parser, field -> {
                    if (field.equals("id")) {
                        id.append(parser.getText());
                    } else if (field.equals("docs")) {
                        Fields.eachElement(
                                parser,
                                () -> Fields.each(parser, outcome -> {
                                    if (outcome.equals("ok")) {
                                        found.add(Json.slice(parser, reply.body()));
                                    }
                                }));
                    }
                });
                found.forEach(body -> bodies.put(id.toString(), markDeleted(body)));
            });
            return bodies;
        });
    }

    private static byte[] markDeleted(byte[] body) {
        return ("{\"_deleted\":true," + new String(body, 1, body.length - 1, UTF_8)).getBytes(UTF_8);
    }

    private static byte[] request(Map<String, String> revs) {
        return Json.write(json -> {
            json.writeStartObject();
            json.writeArrayFieldStart("docs");
            for (Map.Entry<String, String> doc : revs.entrySet()) {
                json.writeStartObject();
                json.writeStringField("id", doc.getKey());
                json.writeStringField("rev", doc.getValue());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        });
    }
}
