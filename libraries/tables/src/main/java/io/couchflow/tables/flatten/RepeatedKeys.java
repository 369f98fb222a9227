// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where an object repeats a key, the last value counts, as in CouchDB and JavaScript. */
final class RepeatedKeys {
    /** A member's bytes, up to the next member's key. */
    private static final class Span {
        final int start;
        int end;

        Span(int start) {
            this.start = start;
        }
    }

    private static final class OpenObject {
        final Map<String, Span> members = new HashMap<>();

        @Nullable
        Span last;
    }

    private RepeatedKeys() {}

    /** The same JSON with spaces in place of each member that a later one overrides. Arrays stay as they are. */
    static byte[] keepLast(byte[] json) throws IOException {
        byte[] kept = json.clone();
        Deque<OpenObject> open = new ArrayDeque<>();
        // Spans nest, so they are counted first and blanked in one pass.
        int[] edges = new int[json.length];
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                switch (token) {
                    case START_OBJECT -> open.push(new OpenObject());
                    case END_OBJECT -> open.pop();
                    case FIELD_NAME -> {
                        OpenObject object = open.element();
                        Span span = new Span(Json.tokenStart(parser));
                        if (object.last != null) {
                            object.last.end = span.start;
                        }
                        object.last = span;
                        Span overridden = object.members.put(parser.currentName(), span);
                        if (overridden != null) {
                            edges[overridden.start]++;
                            edges[overridden.end]--;
                        }
                    }
                    default -> parser.skipChildren();
                }
            }
        }
        for (int i = 0, inside = 0; i < kept.length; i++) {
            inside += edges[i];
            if (inside > 0) {
                kept[i] = ' ';
            }
        }
        return kept;
    }
}
