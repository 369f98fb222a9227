// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One answer from {@code _changes}. Documents are sliced out of it, and not decoded. */
public final class ChangeRows {
    public final List<ChangeRow> rows = new ArrayList<>();
    public String lastSeq = "";
    public long pending;

    private final HttpReply reply;
    private boolean hasResults;

    private String id = "";
    private @Nullable String rev;
    private @Nullable String seq;
    private byte @Nullable [] doc;
    private boolean deleted;
    private final List<String> losers = new ArrayList<>();
    private final Map<String, JsonTree> others = new HashMap<>();

    private ChangeRows(HttpReply reply) {
        this.reply = reply;
    }

    /** Gives nothing unless the whole answer is sound, so {@code last_seq} never skips a row. */
    public static ChangeRows parse(HttpReply reply) {
        ChangeRows page = reply.read(new ChangeRows(reply)::read);
        if (!page.hasResults || page.lastSeq.isEmpty()) {
            throw reply.malformed("is not a list of changes");
        }
        return page;
    }

    private ChangeRows read(JsonParser parser) throws IOException {
        try {
            JsonFields.each(parser, name -> {
                switch (name) {
                    case "results" -> {
                        hasResults = true;
                        JsonFields.eachElement(parser, () -> readRow(parser));
                    }
                    case "last_seq" -> lastSeq = parser.getValueAsString("");
                    case "pending" -> pending = parser.getValueAsLong();
                    default -> {}
                }
            });
            return this;
        } catch (StreamConstraintsException e) {
            throw ServerException.fatal("The document " + Json.quote(id) + " " + Json.fault(e) + ".");
        }
    }

    private void readRow(JsonParser parser) throws IOException {
        id = "";
        rev = null;
        seq = null;
        doc = null;
        deleted = false;
        losers.clear();
        others.clear();
        JsonFields.each(parser, name -> {
            switch (name) {
                case "id" -> id = parser.getValueAsString("");
                case "seq" -> seq = parser.getValueAsString();
                case "deleted" -> deleted = parser.getValueAsBoolean();
                case "doc" -> doc = parser.isExpectedStartObjectToken() ? Json.slice(parser, reply.body()) : null;
                case "changes" -> JsonFields.eachElement(parser, () -> readLeaf(parser));
                default -> others.put(name, JsonTree.read(parser));
            }
        });
        if (id.isEmpty()) {
            throw reply.malformed("has a row without an id");
        }
        rows.add(new ChangeRow(new Change(id, rev, doc, seq), deleted, List.copyOf(losers), Map.copyOf(others)));
    }

    /** The winner comes first. */
    private void readLeaf(JsonParser parser) throws IOException {
        JsonFields.each(parser, name -> {
            if (name.equals("rev") && rev == null) {
                rev = parser.getValueAsString();
            } else if (name.equals("rev")) {
                losers.add(parser.getValueAsString(""));
            }
        });
    }
}
