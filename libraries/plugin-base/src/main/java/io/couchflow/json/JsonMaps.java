// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a document as the schemaless Map that JsonConverter and stock transforms take. */
public final class JsonMaps {
    /** JsonConverter refuses 1,000 levels. What lies deeper than this stays JSON text. */
    private static final int MAX_MAP_DEPTH = 900;

    private JsonMaps() {}

    public static Object of(@Nullable String id, byte[] json) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            parser.nextToken();
            return requireNonNull(read(parser, json, 0));
        } catch (IOException e) {
            throw Json.unreadable(id, Json.fault(e));
        }
    }

    /** A StringConverter that only the worker's settings name is not seen from here. It writes what toString gives. */
    private static final class DocumentMap extends LinkedHashMap<String, @Nullable Object> {
        private final byte[] json;

        DocumentMap(byte[] json) {
            this.json = json;
        }

        @Override
        public String toString() {
            return new String(json, UTF_8);
        }
    }

    private static @Nullable Object read(JsonParser parser, byte[] json, int depth) throws IOException {
        if (depth == MAX_MAP_DEPTH && parser.currentToken().isStructStart()) {
            return new String(Json.slice(parser, json), UTF_8);
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> object = depth == 0 ? new DocumentMap(json) : new LinkedHashMap<>();
                for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                    parser.nextToken();
                    object.put(key, read(parser, json, depth + 1));
                }
                yield object;
            }
            case START_ARRAY -> {
                List<@Nullable Object> array = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser, json, depth + 1));
                }
                yield array;
            }
            // Connect has no schemaless type for an integer past 64 bits.
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? parser.getText()
                        : (Object) parser.getLongValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> parser.getValueAsString();
        };
    }
}
