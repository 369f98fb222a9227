// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads JSON into maps and lists as CouchDB does, and without recursion, since it stores any depth. */
public final class JsonValues {
    private JsonValues() {}

    /** Reads a setting. Throws an IllegalArgumentException unless it is one JSON value, or empty. */
    public static @Nullable Object parse(String text) {
        try (JsonParser parser = Json.FACTORY.createParser(text.getBytes(UTF_8))) {
            Object value = parser.nextToken() == null ? null : read(parser);
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException("The text is not one JSON value.");
            }
            return value;
        } catch (IOException e) {
            throw new IllegalArgumentException("The text " + Json.fault(e) + ".");
        }
    }

    /** Reads the value that starts at the current token. */
    static @Nullable Object read(JsonParser parser) throws IOException {
        if (parser.currentToken().isScalarValue()) {
            return scalar(parser);
        }
        List<@Nullable Object> root = new ArrayList<>(1);
        Deque<Consumer<@Nullable Object>> open = new ArrayDeque<>();
        open.push(root::add);
        do {
            switch (parser.currentToken()) {
                case START_ARRAY -> {
                    List<@Nullable Object> array = new ArrayList<>();
                    open.element().accept(array);
                    open.push(array::add);
                }
                case START_OBJECT -> {
                    Map<String, @Nullable Object> object = new LinkedHashMap<>();
                    open.element().accept(object);
                    var context = parser.getParsingContext();
                    open.push(value -> putLast(object, context.getCurrentName(), value));
                }
                case END_ARRAY, END_OBJECT -> open.pop();
                case FIELD_NAME -> {}
                default -> open.element().accept(scalar(parser));
            }
        } while (open.size() > 1 && parser.nextToken() != null);
        return root.get(0);
    }

    static boolean isInteger(@Nullable Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof BigInteger;
    }

    static BigInteger toBigInteger(Number integer) {
        return integer instanceof BigInteger big ? big : BigInteger.valueOf(integer.longValue());
    }

    // Of a repeated key, CouchDB keeps the last value, in the last place.
    private static void putLast(Map<String, @Nullable Object> object, String key, @Nullable Object value) {
        object.remove(key);
        object.put(key, value);
    }

    private static @Nullable Object scalar(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        return switch (token) {
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT -> parser.getNumberValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
            default -> null;
        };
    }
}
