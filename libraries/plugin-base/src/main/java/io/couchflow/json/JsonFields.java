// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;

/** Walks the JSON of an answer. */
public final class JsonFields {
    public interface FieldReader {
        void read(String name) throws IOException;
    }

    public interface ElementReader {
        void read() throws IOException;
    }

    private JsonFields() {}

    /** Calls the reader with the parser on each field's value, and skips what it leaves unread. */
    public static void each(JsonParser parser, FieldReader reader) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw new JsonParseException(parser, "not an object");
        }
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            reader.read(name);
            parser.skipChildren();
        }
    }

    /** Calls the reader with the parser on each element, and skips what it leaves unread. */
    public static void eachElement(JsonParser parser, ElementReader reader) throws IOException {
        if (!parser.isExpectedStartArrayToken()) {
            throw new JsonParseException(parser, "not an array");
        }
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            reader.read();
            parser.skipChildren();
        }
    }

    /** Calls the reader for each element of the array in one field of the current object. */
    public static void eachIn(JsonParser parser, String field, ElementReader reader) throws IOException {
        each(parser, name -> {
            if (name.equals(field)) {
                eachElement(parser, reader);
            }
        });
    }

    /** A request's body: an object with one array of texts. */
    public static byte[] list(String field, Collection<String> texts) {
        return new JsonTree(Map.of(field, texts)).toJson();
    }
}
