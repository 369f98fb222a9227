// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Utf8;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.ArrayShape.Sort;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.NulCharacters;
import io.couchflow.tables.catalog.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One streaming pass over a document, which puts each value in its column and lists those that have none. */
public final class Document {
    /** A value that no column takes. A number is a {@link Long} if it was written as an integer. */
    record Unplaced(KnownPath path, Object value, Kind kind) {}

    /** By the position of their columns. */
    final @Nullable Object[] values;

    final List<Unplaced> unplaced = new ArrayList<>();
    /** The arrays whose views may lack a column. */
    final Map<Column, ArrayShape> newShapes = new LinkedHashMap<>();

    int nulValues;

    /** Without the members that a later one overrides. */
    final byte[] json;

    private final @Nullable Table table;
    private @Nullable String id;
    private @Nullable String rev;
    private boolean deleted;
    private boolean repeatsAKey;

    private Document(byte[] json, @Nullable String id, @Nullable Table table) {
        this.json = json;
        this.id = id;
        this.table = table;
        this.values = new Object[table == null ? 0 : table.columns().size()];
    }

    /**
     * Checks a document, and reads only its id, its revision and whether it is deleted.
     *
     * @param id the id from the record's key, or null to take it from {@code _id}
     */
    public static Document identify(byte[] json, @Nullable String id) {
        return read(json, id, null, new KnownPath(PathRules.NONE, null));
    }

    static Document read(byte[] json, @Nullable String id, @Nullable Table table, KnownPath top) {
        // Jackson takes some bad sequences for other characters.
        if (!Utf8.isWellFormed(json)) {
            throw Json.unreadable(id, "is not valid UTF-8");
        }
        Document document = new Document(json, id, table);
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw Json.unreadable(id, "is not a JSON object");
            }
            document.walk(parser, top);
            if (parser.nextToken() != null) {
                throw Json.unreadable(document.id, "has more JSON after its end");
            }
            return document.repeatsAKey ? read(RepeatedKeys.keepLast(json), id, table, top) : document;
        } catch (IOException e) {
            throw Json.unreadable(document.id, Json.fault(e));
        }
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
    private void walk(JsonParser parser, KnownPath top) throws IOException {
        long number = ++top.lastDocument;
        KnownPath object = top;
        while (object != null) {
            String key = parser.nextFieldName();
            if (key == null) {
                object = object.parent;
                continue;
            }
            KnownPath path = object.child(key);
            repeatsAKey |= path.lastDocument == number;
            path.lastDocument = number;
            JsonToken token = parser.nextToken();
            if (token == JsonToken.VALUE_NULL || (path.depth == 1 && readIdentity(key, parser))) {
                continue;
            }
            if (table == null) {
                parser.skipChildren();
            } else if (token == JsonToken.START_ARRAY) {
                readElements(path, path.column(Sort.JSON), Kind.JSON, parser);
            } else if (token == JsonToken.START_OBJECT && path.isMap) {
                readElements(path, path.mapColumn, Kind.MAP, parser);
            } else if (staysJson(path, token)) {
                String text = new String(Json.slice(parser, json), UTF_8);
                if (!text.equals("{}")) {
                    putJson(path, path.column(Sort.JSON), text, Kind.JSON);
                }
            } else if (token == JsonToken.START_OBJECT) {
                object = path;
            } else {
                readScalar(path, token, parser);
            }
        }
    }

    private static boolean staysJson(KnownPath path, JsonToken token) {
        return Kind.JSON.equals(path.rules.declaredKind())
                || (token == JsonToken.START_OBJECT && path.depth == 1 && path.key.equals("_attachments"));
    }

    /** For a member at the top. An {@code _id} that differs from the record's key is a value like any other. */
    static boolean isIdentity(String key, JsonParser value, @Nullable String id) throws IOException {
        return value.hasToken(JsonToken.VALUE_STRING)
                ? key.equals("_rev") || (key.equals("_id") && (id == null || id.equals(value.getText())))
                : value.hasToken(JsonToken.VALUE_TRUE) && key.equals("_deleted");
    }

    private boolean readIdentity(String key, JsonParser parser) throws IOException {
        if (!isIdentity(key, parser, id)) {
            return false;
        }
        switch (key) {
            case "_id" -> id = parser.getText();
            case "_rev" -> rev = NulCharacters.inText(parser.getText());
            default -> deleted = true;
        }
        return true;
    }

    private void readElements(KnownPath path, @Nullable Column column, Kind kind, JsonParser parser)
            throws IOException {
        ArrayView view = column == null || table == null ? null : table.arrayView(column);
        ArrayReader elements = new ArrayReader(parser, json, view == null ? null : view.shape());
        if (elements.isEmptyMap()) {
            return;
        }
        repeatsAKey |= elements.repeatsAKey();
        putJson(path, column, elements.text(), kind);
        if (column != null && !elements.fitsItsView()) {
            newShapes.put(column, elements.shape());
        }
    }

    private void readScalar(KnownPath path, JsonToken token, JsonParser parser) throws IOException {
        Declaration declared = path.rules.declaration();
        DeclaredType type = declared == null ? null : declared.type();
        Object converted = type == null ? null : type.convert(parser);
        if (converted != null && type != null) {
            put(path, path.declaredColumn, converted, type.kind());
        } else if (token.isBoolean()) {
            put(path, path.column(Sort.BOOLEAN), token == JsonToken.VALUE_TRUE, Kind.BOOLEAN);
        } else if (token == JsonToken.VALUE_NUMBER_INT && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            putInteger(path, parser.getLongValue());
        } else if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(parser.getDoubleValue())) {
            put(path, path.column(Sort.FRACTION), parser.getDoubleValue(), Kind.NUMBER);
        } else {
            String text = parser.getText();
            put(path, path.column(Sort.TEXT), countNul(text, NulCharacters.inText(text)), Kind.TEXT);
        }
    }

    private void putInteger(KnownPath path, long whole) {
        Sort sort = Sort.of(whole);
        Column column = path.column(sort);
        boolean asDouble = column != null && column.kind().type() == Kind.Type.NUMBER;
        put(path, column, asDouble ? (Object) (double) whole : (Object) whole, sort.kind());
    }

    private void putJson(KnownPath path, @Nullable Column column, String text, Kind kind) {
        put(path, column, countNul(text, NulCharacters.inJson(text)), kind);
    }

    private void put(KnownPath path, @Nullable Column column, Object value, Kind kind) {
        if (column == null) {
            unplaced.add(new Unplaced(path, value, kind));
        } else {
            values[column.position()] = value;
        }
    }

    private String countNul(String original, String stored) {
        if (!stored.equals(original)) {
            nulValues++;
        }
        return stored;
    }
}
