// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.couchflow.json.Json;
import io.couchflow.json.JsonFields;
import io.couchflow.json.JsonTree;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Column.Role;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Arrays;
import java.util.Locale;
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

    /** The masks that a document has had, by which a kept one can follow later masks without being hashed twice. */
    public static final String MASKS = "_masks";

    private static final Set<String> RESERVED =
            Set.copyOf(Sets.union(SearchMapping.METADATA_FIELDS, Set.of(REV, FULL_ID, TEXT, REFUSAL)));
    /** Elasticsearch recurses on each level, and on each dot of a key. A node whose stack overflows exits. */
    private static final int MAX_LEVELS = 400;

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);
    private static final CharMatcher DOT = CharMatcher.is('.');
    private static final CharMatcher UNDERSCORE = CharMatcher.is('_');

    private final RowKey key;
    private final ColumnRules rules;
    private final byte[] json;
    private final ByteArrayOutputStream members;
    private @Nullable String rev;
    private @Nullable Instant syncedAt;
    private boolean deleted;
    private int deepest = 1;
    private int mostDots;

    private SearchDocument(RowKey key, @Nullable String rev, ColumnRules rules, byte[] json) {
        this.key = key;
        this.rev = rev;
        this.rules = rules;
        this.json = json;
        this.members = new ByteArrayOutputStream(json.length);
    }

    /** The given revision is kept if the document has none, as after a transform. */
    public static SearchDocument parse(byte[] original, RowKey key, @Nullable String rev, ColumnRules rules) {
        return read(rules.redactor().apply(key.documentId(), original), key, rev, rules);
    }

    private static SearchDocument read(byte[] json, RowKey key, @Nullable String rev, ColumnRules rules) {
        SearchDocument document = new SearchDocument(key, rev, rules, json);
        if (key.database() != null) {
            document.members.writeBytes(member(Role.DATABASE.columnName));
            document.members.writeBytes(Json.write(out -> out.writeString(key.database())));
        }
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw Json.unreadable(key.documentId(), "is not a JSON object");
            }
            document.copyMembers(parser);
        } catch (IOException e) {
            throw Json.unreadable(key.documentId(), Json.fault(e));
        }
        return document;
    }

    /** What is kept of a deleted document, from what its index has. That may have been written under other rules. */
    public static SearchDocument kept(String storedId, byte[] source, ColumnRules rules) {
        JsonTree stored = JsonTree.parse(source);
        String full = stored.path(FULL_ID).value() instanceof String whole ? whole : storedId;
        RowKey key = rules.system().has(Role.DATABASE) ? RowKey.ofShared(full) : RowKey.of(full);
        byte[] body = stored.path(TEXT).value() instanceof String text ? text.getBytes(UTF_8) : source;
        byte[] json =
                rules.redactor().afterStamp(stored.text(MASKS)).apply(key.documentId(), withOriginalKeys(body, rules));
        SearchDocument document = read(json, key, Strings.emptyToNull(stored.text(REV)), rules);
        document.deleted = true;
        return document;
    }

    /** Takes out Couchflow's own fields, and undoes the renaming that made room for them. */
    private static byte[] withOriginalKeys(byte[] stored, ColumnRules rules) {
        return Json.write(out -> {
            try (JsonParser parser = Json.FACTORY.createParser(stored)) {
                parser.nextToken();
                out.writeStartObject();
                JsonFields.each(parser, name -> {
                    if (!isReserved(name, rules) || name.endsWith("_")) {
                        out.writeFieldName(isReserved(name, rules) ? name.substring(0, name.length() - 1) : name);
                        out.writeRawValue(new String(Json.slice(parser, stored), UTF_8));
                    }
                });
                out.writeEndObject();
            }
        });
    }

    /** A key that looks renamed is renamed too, so that no two keys meet. */
    private static boolean isReserved(String name, ColumnRules rules) {
        String plain = UNDERSCORE.trimTrailingFrom(name);
        return RESERVED.contains(plain)
                || rules.system().names().containsValue(plain)
                || (plain.equals(MASKS) && rules.system().has(Role.DELETED));
    }

    private static byte[] member(String name) {
        return ("\"" + name + "\":").getBytes(UTF_8);
    }

    public RowKey key() {
        return key;
    }

    /** Sets {@code _synced_at}, if the rules have it. */
    public void stamp(Instant now) {
        syncedAt = rules.system().has(Role.SYNCED_AT) ? now : null;
    }

    /** Whether this is the body of a delete, or what is kept of one. */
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
            if (key.database() != null) {
                out.writeStringField(Role.DATABASE.columnName, key.database());
            }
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
        if (syncedAt != null) {
            out.writeStringField(Role.SYNCED_AT.columnName, TIME.format(syncedAt));
        }
        if (rules.system().has(Role.DELETED)) {
            out.writeBooleanField(Column.DELETED, deleted);
            if (rules.redactor().hasMasks()) {
                out.writeStringField(MASKS, rules.redactor().stamp());
            }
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
            if (isReserved(name, rules)) {
                members.writeBytes(member(name + "_"));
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
