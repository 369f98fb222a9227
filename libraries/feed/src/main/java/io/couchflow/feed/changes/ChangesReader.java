// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Strings;
import com.google.common.io.Closeables;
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

/** Reads one answer from {@code _changes} as it arrives. Documents are sliced out of it, and not decoded. */
public final class ChangesReader implements AutoCloseable {
    private final HttpReply reply;
    private final RecordingStream input;
    private @Nullable JsonParser started;
    private boolean hasResults;
    private boolean inResults;
    private String lastSeq = "";
    private long pending;

    /** Where the next row begins. */
    private long offset;

    private String id = "";
    private @Nullable String rev;
    private @Nullable String seq;
    private byte @Nullable [] doc;
    private boolean deleted;
    private final List<String> losers = new ArrayList<>();
    private final Map<String, JsonTree> others = new HashMap<>();

    public ChangesReader(HttpReply reply) {
        this.reply = reply;
        this.input = new RecordingStream(reply.stream());
    }

    /**
     * The next rows: to the answer's end, or once there are enough rows or bytes, to one that has a seq. After a 200
     * CouchDB can still fail, and then breaks off or writes junk. This gives nothing unless all is sound up to the seq
     * that it returns, so that never skips a row.
     */
    public ChangeRows read(int enoughRows, long enoughBytes, long maxBytes) {
        long start = offset;
        input.limitTo(start + maxBytes);
        List<ChangeRow> rows = new ArrayList<>();
        try {
            JsonParser parser = started != null ? started : start();
            while (inResults) {
                if (parser.hasToken(JsonToken.END_ARRAY)) {
                    readFields(parser);
                    continue;
                }
                offset = parser.currentTokenLocation().getByteOffset();
                input.forgetBefore(offset);
                if (!rows.isEmpty()
                        && !Strings.isNullOrEmpty(seq)
                        && (rows.size() >= enoughRows || offset - start >= enoughBytes)) {
                    return new ChangeRows(rows, requireNonNull(seq), 0);
                }
                rows.add(readRow(parser));
                parser.nextToken();
            }
            if (parser.nextToken() != null) {
                throw reply.malformed("has more after the end of its JSON");
            }
            parser.close();
        } catch (StreamConstraintsException e) {
            throw ServerException.fatal("The document " + Json.quote(id) + " " + Json.fault(e) + ".");
        } catch (IOException e) {
            throw reply.malformed(Json.fault(e));
        }
        if (!hasResults || lastSeq.isEmpty()) {
            throw reply.malformed("is not a list of changes");
        }
        return new ChangeRows(rows, lastSeq, pending);
    }

    /** Whether the last read stopped before the answer's end. */
    public boolean hasMore() {
        return inResults;
    }

    private JsonParser start() throws IOException {
        JsonParser parser = Json.FACTORY.createParser(input);
        started = parser;
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw reply.malformed("is not valid JSON");
        }
        readFields(parser);
        return parser;
    }

    /** Up to the first row, or else to the end. */
    private void readFields(JsonParser parser) throws IOException {
        inResults = false;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("results")) {
                hasResults = inResults = true;
                parser.nextToken();
                return;
            } else if (name.equals("last_seq")) {
                lastSeq = parser.getValueAsString("");
            } else if (name.equals("pending")) {
                pending = parser.getValueAsLong();
            }
            parser.skipChildren();
        }
    }

    private ChangeRow readRow(JsonParser parser) throws IOException {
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
                case "doc" -> doc = parser.isExpectedStartObjectToken() ? slice(parser) : null;
                case "changes" -> JsonFields.eachElement(parser, () -> readLeaf(parser));
                default -> others.put(name, JsonTree.read(parser));
            }
        });
        if (id.isEmpty()) {
            throw reply.malformed("has a row without an id");
        }
        return new ChangeRow(
                new Change(id, rev, doc, seq),
                deleted,
                losers.isEmpty() ? List.of() : List.copyOf(losers),
                others.isEmpty() ? Map.of() : Map.copyOf(others));
    }

    private byte[] slice(JsonParser parser) throws IOException {
        long start = parser.currentTokenLocation().getByteOffset();
        return input.take(start, parser.skipChildren().currentLocation().getByteOffset());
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

    /** Any thread may call it, while none reads. */
    @Override
    public void close() {
        Closeables.closeQuietly(input);
    }
}
