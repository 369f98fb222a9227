// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A document as it came: checked, and cut into its top-level fields. */
public final class OriginalDocument {

    /** A top-level value: a scalar's text, or where an object or array lies in the JSON. */
    static final class Field {
        final JsonToken token;
        final String text;
        final int start;
        final int length;

        /** An object or array once the script has read or replaced it. Until then its bytes are still right. */
        @Nullable
        Object opened;

        private Field(JsonToken token, String text, int start, int length) {
            this.token = token;
            this.text = text;
            this.start = start;
            this.length = length;
        }
    }

    final byte[] json;
    final Map<String, Field> fields = new LinkedHashMap<>();
    final ExactNumbers numbers = new ExactNumbers();
    private final @Nullable String givenId;

    public OriginalDocument(@Nullable String id, byte[] json) {
        this.givenId = id;
        this.json = json;
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw unreadable("is not one JSON object");
            }
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                fields.put(name, field(parser));
            }
            if (parser.nextToken() != null) {
                throw unreadable("is not one JSON object");
            }
        } catch (IOException e) {
            throw unreadable(Json.fault(e));
        }
        numbers.assignDoubles();
    }

    private InputException unreadable(String fault) {
        return new InputException("The script cannot run on " + describe(givenId) + ", which " + fault + ".");
    }

    private Field field(JsonParser parser) throws IOException {
        JsonToken first = parser.nextToken();
        if (first.isScalarValue()) {
            numbers.notice(first, parser);
            return new Field(first, parser.getText(), 0, 0);
        }
        int start = Json.tokenStart(parser);
        for (int depth = 1; depth > 0; ) {
            JsonToken token = parser.nextToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            numbers.notice(token, parser);
        }
        return new Field(first, "", start, Json.offset(parser) - start);
    }

    @Nullable
    public String id() {
        Field own = fields.get("_id");
        return givenId == null && own != null && own.token == JsonToken.VALUE_STRING ? own.text : givenId;
    }

    public boolean isDeleted() {
        Field deleted = fields.get("_deleted");
        return deleted != null && deleted.token == JsonToken.VALUE_TRUE;
    }

    public static String describe(@Nullable String id) {
        return id == null ? "a document without an id" : "the document " + Json.quote(id);
    }
}
