// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.feed.http.Fields;
import io.couchflow.tables.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of a view, with its key and value as the server wrote them.
 *
 * @param head the key, or the first element of a key that is an array; null unless that is a string or an integer
 */
record ViewRow(
        String id, String key, String value, @Nullable Object head) {
    boolean hasArrayKey() {
        return key.startsWith("[");
    }

    /** One record's value: a lone row's value if that is an object, and otherwise an object around what there is. */
    static byte[] toJson(List<ViewRow> rows) {
        String value = rows.get(0).value();
        if (rows.size() == 1) {
            return (value.startsWith("{") ? value : "{\"value\":" + value + "}").getBytes(UTF_8);
        }
        return rows.stream()
                .map(row -> "{\"key\":" + row.key() + ",\"value\":" + row.value() + "}")
                .collect(joining(",", "{\"rows\":[", "]}"))
                .getBytes(UTF_8);
    }

    static String literal(String text) {
        return new String(Json.write(json -> json.writeString(text)), UTF_8);
    }

    static ViewRow read(JsonParser parser, byte[] body) throws IOException {
        Map<String, String> fields = new HashMap<>();
        Object[] head = new Object[1];
        Fields.each(parser, name -> {
            if (name.equals("id")) {
                fields.put(name, parser.getText());
            } else {
                byte[] json = Json.slice(parser, body);
                fields.put(name, new String(json, UTF_8));
                if (name.equals("key")) {
                    head[0] = head(json);
                }
            }
        });
        String id = fields.get("id");
        String key = fields.get("key");
        String value = fields.get("value");
        if (id == null || key == null || value == null) {
            throw new JsonParseException(parser, "not a view row");
        }
        return new ViewRow(id, key, value, head[0]);
    }

    private static @Nullable Object head(byte[] key) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(key)) {
            JsonToken token = parser.nextToken() == JsonToken.START_ARRAY ? parser.nextToken() : parser.currentToken();
            return token == JsonToken.VALUE_STRING
                    ? parser.getText()
                    : token == JsonToken.VALUE_NUMBER_INT ? parser.getNumberValue() : null;
        }
    }
}
