// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.couchflow.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A document as Elasticsearch stores it when it stays nested: its own bytes on one line, redacted and without
 * {@code _id}.
 */
public final class SearchDocument {
    public static final String REV = "_rev";
    /** The whole id, where the index keys on an altered one. */
    public static final String FULL_ID = "id__full";
    /** The text of a document that the mapping refused. */
    public static final String TEXT = "_json";
    /** Why it did. */
    public static final String REFUSAL = "_refusal";

    private static final Set<String> RESERVED =
            Set.copyOf(Sets.union(SearchMapping.METADATA_FIELDS, Set.of(REV, FULL_ID, TEXT, REFUSAL)));
    /** Elasticsearch recurses on each level, and on each dot of a key. A node whose stack overflows exits. */
    private static final int MAX_LEVELS = 400;

    private static final CharMatcher DOT = CharMatcher.is('.');
    private static final CharMatcher UNDERSCORE = CharMatcher.is('_');

    private final RowKey key;
    private final byte[] json;
    private final ByteArrayOutputStream members;
    private @Nullable String rev;
    private boolean deleted;
    private int deepest = 1;
    private int mostDots;

    private SearchDocument(RowKey key, @Nullable String rev, byte[] json) {
        this.key = key;
        this.rev = rev;
        this.json = json;
        this.members = new ByteArrayOutputStream(json.length);
    }

    /** The given revision is kept if the document has none, as after a transform. */
    public static SearchDocument parse(byte[] original, String id, @Nullable String rev, ColumnRules rules) {
        byte[] json = rules.redactor().apply(id, original);
        SearchDocument document = new SearchDocument(RowKey.of(id), rev, json);
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw Json.unreadable(id, "is not a JSON object");
            }
            document.copyMembers(parser);
        } catch (IOException e) {
            throw Json.unreadable(id, Json.fault(e));
        }
        return document;
    }

    /** Whether this is the body of a delete. */
    public boolean isDeleted() {
        return deleted;
    }

    /** Whether it must be sent {@link #asText}, because its depth could crash the server. */
    public boolean isTooDeep() {
        return deepest * (mostDots + 1L) > MAX_LEVELS;
    }

    public byte[] nested() {
        byte[] head = Json.write(out -> {
            writeIdentity(out);
            out.writeEndObject();
        });
        if (members.size() == 0) {
            return head;
        }
        int start = head.length == 2 ? 1 : head.length;
        byte[] line = Arrays.copyOf(head, start + members.size() + 1);
        line[start - 1] = (byte) (start == 1 ? '{' : ',');
        System.arraycopy(members.toByteArray(), 0, line, start, members.size());
        line[line.length - 1] = '}';
        for (int i = start; i < line.length; i++) {
            // In JSON a bare line break can only be white space.
            if (line[i] == '\n' || line[i] == '\r') {
                line[i] = ' ';
            }
        }
        return line;
    }

    /** The form that no mapping refuses. */
    public byte[] asText(String refusal) {
        return Json.write(out -> {
            writeIdentity(out);
            out.writeStringField(REFUSAL, refusal);
            out.writeStringField(TEXT, "{" + members.toString(UTF_8) + "}");
            out.writeEndObject();
        });
    }

    private void writeIdentity(JsonGenerator out) throws IOException {
        out.writeStartObject();
        if (rev != null) {
            out.writeStringField(REV, rev);
        }
        if (!key.id().equals(key.full())) {
            out.writeStringField(FULL_ID, key.full());
        }
    }

    private void copyMembers(JsonParser parser) throws IOException {
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            int start = Json.tokenStart(parser);
            String name = parser.currentName();
            JsonToken token = parser.nextToken();
            if (readIdentity(name, token, parser)) {
                continue;
            }
            if (members.size() > 0) {
                members.write(',');
            }
            mostDots = Math.max(mostDots, DOT.countIn(name));
            // A key that looks renamed is renamed too, so that no two keys meet.
            if (RESERVED.contains(UNDERSCORE.trimTrailingFrom(name))) {
                members.writeBytes(("\"" + name + "_\":").getBytes(UTF_8));
                start = Json.tokenStart(parser);
            }
            skipValue(parser);
            members.write(json, start, Json.offset(parser) - start);
        }
    }

    private boolean readIdentity(String name, JsonToken token, JsonParser parser) throws IOException {
        boolean text = token == JsonToken.VALUE_STRING;
        if (text && name.equals(REV)) {
            rev = parser.getText();
            return true;
        }
        deleted |= token == JsonToken.VALUE_TRUE && name.equals("_deleted");
        return text && name.equals("_id") && parser.getText().equals(key.documentId());
    }

    private void skipValue(JsonParser parser) throws IOException {
        for (int open = parser.currentToken().isStructStart() ? 1 : 0; open > 0; ) {
            deepest = Math.max(deepest, parser.getParsingContext().getNestingDepth());
            JsonToken token = parser.nextToken();
            if (token == JsonToken.FIELD_NAME) {
                mostDots = Math.max(mostDots, DOT.countIn(parser.currentName()));
            }
            open += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        }
        parser.finishToken();
    }
}
