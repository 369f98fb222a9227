// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Utf8;
import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.NulCharacters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A document after its one streaming parse: a flat list of its values, in their order. */
public final class Document {
    final List<Member> members = new ArrayList<>();
    /** The members that are arrays. */
    final List<Member> arrays = new ArrayList<>(0);

    int maxDepth;
    int nulValues;

    @Nullable
    String rev;

    private final byte[] json;
    private @Nullable String id;
    private boolean deleted;

    private Document(byte[] json, @Nullable String id) {
        this.json = json;
        this.id = id;
    }

    /**
     * Parses a JSON object.
     *
     * @param id the id from the record's key, or null to take it from {@code _id}
     */
    public static Document parse(byte[] json, @Nullable String id, ColumnRules rules) {
        // Jackson takes some bad sequences for other characters.
        if (!Utf8.isWellFormed(json)) {
            throw InputException.unreadable(id, "is not valid UTF-8");
        }
        RepeatedKeys keys = new RepeatedKeys(json);
        Document document = parse(json, id, rules, keys);
        try {
            return keys.areSuspected() ? parse(RepeatedKeys.blank(json), id, rules, keys) : document;
        } catch (IOException e) {
            throw InputException.unreadable(document.id, Json.fault(e));
        }
    }

    private static Document parse(byte[] json, @Nullable String id, ColumnRules rules, RepeatedKeys keys) {
        Document document = new Document(json, id);
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw InputException.unreadable(id, "is not a JSON object");
            }
            document.read(parser, rules.paths, keys);
            if (parser.nextToken() != null) {
                throw InputException.unreadable(document.id, "has more JSON after its end");
            }
        } catch (IOException e) {
            throw InputException.unreadable(document.id, Json.fault(e));
        }
        return document;
    }

    public @Nullable String id() {
        return id;
    }

    public @Nullable String rev() {
        return rev;
    }

    /** Whether this is the body of a delete. */
    public boolean isDeleted() {
        return deleted;
    }

    /** Does not recurse, because documents nest deeper than the stack. */
    private void read(JsonParser parser, PathRules top, RepeatedKeys keys) throws IOException {
        Member parent = null;
        while (true) {
            String key = parser.nextFieldName();
            if (key == null) {
                if (parent == null) {
                    return;
                }
                parent = parent.parent;
                continue;
            }
            int pathHash = keys.see(parent == null ? 0 : parent.pathHash, key);
            JsonToken token = parser.nextToken();
            if (token == JsonToken.VALUE_NULL || (parent == null && readIdentity(key, token, parser))) {
                continue;
            }
            PathRules rules = (parent == null ? top : parent.rules).at(key);
            Declaration declared = rules.declaration();
            if (rules.isExcluded()) {
                parser.skipChildren();
            } else if (token == JsonToken.START_ARRAY) {
                members.add(array(parent, key, rules, parser));
            } else if ((declared != null && Kind.JSON.equals(declared.kind()))
                    || (parent == null && token == JsonToken.START_OBJECT && key.equals("_attachments"))) {
                String text = new String(Pruner.slice(parser, json, rules), UTF_8);
                if (!text.equals("{}")) {
                    members.add(new Member(parent, key, rules, counted(text, NulCharacters.inJson(text)), Kind.JSON));
                }
            } else if (token == JsonToken.START_OBJECT) {
                parent = new Member(parent, key, rules, null, Kind.JSON);
                parent.pathHash = pathHash;
                members.add(parent);
                maxDepth = Math.max(maxDepth, parent.depth + 1);
            } else {
                members.add(scalar(parent, key, rules, parser));
            }
        }
    }

    /** An {@code _id} that differs from the record's key is a value like any other. */
    private boolean readIdentity(String key, JsonToken token, JsonParser parser) throws IOException {
        if (token == JsonToken.VALUE_STRING && key.equals("_id") && (id == null || id.equals(parser.getText()))) {
            id = parser.getText();
        } else if (token == JsonToken.VALUE_STRING && key.equals("_rev")) {
            rev = NulCharacters.inText(parser.getText());
        } else if (token == JsonToken.VALUE_TRUE && key.equals("_deleted")) {
            deleted = true;
        } else {
            return false;
        }
        return true;
    }

    private Member array(@Nullable Member parent, String key, PathRules rules, JsonParser parser) throws IOException {
        if (!rules.excludesBelow()) {
            return array(parent, key, rules, new ArrayReader(parser, json));
        }
        byte[] pruned = Pruner.slice(parser, json, rules);
        try (JsonParser again = Json.FACTORY.createParser(pruned)) {
            again.nextToken();
            return array(parent, key, rules, new ArrayReader(again, pruned));
        }
    }

    private Member array(@Nullable Member parent, String key, PathRules rules, ArrayReader reader) {
        String text = reader.text();
        Member array = new Member(parent, key, rules, counted(text, NulCharacters.inJson(text)), Kind.JSON);
        array.shape = reader.shape();
        arrays.add(array);
        return array;
    }

    private Member scalar(@Nullable Member parent, String key, PathRules rules, JsonParser parser) throws IOException {
        Declaration declared = rules.declaration();
        Object converted = declared == null ? null : declared.convert(parser);
        if (declared != null && converted != null) {
            return new Member(parent, key, rules, converted, requireNonNull(declared.kind()));
        }
        JsonToken token = parser.currentToken();
        if (token.isBoolean()) {
            return new Member(parent, key, rules, token == JsonToken.VALUE_TRUE, Kind.BOOLEAN);
        }
        if (token == JsonToken.VALUE_NUMBER_INT && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            long whole = parser.getLongValue();
            return new Member(parent, key, rules, whole, Kind.isExactAsDouble(whole) ? Kind.NUMBER : Kind.BIGINT);
        }
        if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(parser.getDoubleValue())) {
            return new Member(parent, key, rules, parser.getDoubleValue(), Kind.NUMBER);
        }
        String text = parser.getText();
        return new Member(parent, key, rules, counted(text, NulCharacters.inText(text)), Kind.TEXT);
    }

    private String counted(String original, String stored) {
        if (!stored.equals(original)) {
            nulValues++;
        }
        return stored;
    }
}
