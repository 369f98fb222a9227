// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.NulCharacters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * JSON that PostgreSQL's jsonb and MySQL's JSON both take without rounding it. What either would refuse becomes a string
 * with its text: a number past 64 bits or a double's range, what is nested too deeply, and an object with too long a key.
 */
public final class NativeJson {
    private record Span(int start, int end) {}

    private NativeJson() {}

    public static String of(String json) {
        return of(json.getBytes(UTF_8));
    }

    static String of(byte[] json) {
        StringBuilder text = new StringBuilder();
        int from = 0;
        for (Span span : refused(json)) {
            String value = new String(json, span.start(), span.end() - span.start(), UTF_8);
            text.append(new String(json, from, span.start() - from, UTF_8))
                    .append(new String(Json.write(out -> out.writeString(value)), UTF_8));
            from = span.end();
        }
        String rest = new String(json, from, json.length - from, UTF_8);
        return ArrayMarks.loneSurrogatesAsText(NulCharacters.inJson(text.isEmpty() ? rest : text + rest));
    }

    /** In their order, and none inside another. */
    private static Deque<Span> refused(byte[] json) {
        Deque<Span> spans = new ArrayDeque<>(0);
        int[] starts = new int[ArrayReader.MAX_LEVELS + 1];
        int level = 0;
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isStructStart()) {
                    starts[level++] = Json.tokenStart(parser);
                } else if (token.isStructEnd()) {
                    level--;
                } else if (token.isNumeric() && ArrayReader.countsAsText(parser)) {
                    spans.add(new Span(Json.tokenStart(parser), Json.tokenStart(parser) + parser.getTextLength()));
                }
                if (level > ArrayReader.MAX_LEVELS
                        || (token == JsonToken.FIELD_NAME
                                && parser.currentName().length() > ArrayReader.MAX_KEY_CHARS)) {
                    int start = starts[--level];
                    while (!parser.nextToken().isStructEnd()) {
                        parser.skipChildren();
                    }
                    while (!spans.isEmpty() && spans.getLast().start() > start) {
                        spans.removeLast();
                    }
                    spans.add(new Span(start, Json.offset(parser)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return spans;
    }
}
