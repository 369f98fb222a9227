// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import io.couchflow.json.PathPatterns;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** One pass of a {@link Redactor} over a document. A path leads through arrays, into each element. */
final class Redaction {
    private record Place(PathPatterns excluded, PathPatterns masked, PathPatterns hashed) {}

    private final Redactor redactor;
    private final JsonParser parser;
    private final byte[] input;
    private final String id;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream(0);
    /** The input before this offset has been kept, cut or replaced. */
    private int from;

    /** The parser stands at the document's start. */
    Redaction(Redactor redactor, JsonParser parser, byte[] input, String id) {
        this.redactor = redactor;
        this.parser = parser;
        this.input = input;
        this.id = id;
    }

    /** Does not recurse, because documents nest deeper than the stack. */
    byte[] run() throws IOException {
        Deque<Place> open = new ArrayDeque<>();
        open.push(new Place(redactor.excluded, redactor.masked, redactor.hashed));
        while (!open.isEmpty()) {
            Place place = open.element();
            JsonToken token = parser.nextToken();
            PathPatterns excluded = place.excluded();
            PathPatterns masked = place.masked();
            PathPatterns hashed = place.hashed();
            if (token == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                excluded = excluded.at(key);
                masked = masked.at(key);
                hashed = hashed.at(key);
                int start = excluded.isMatched() || masked.isMatched() ? Json.tokenStart(parser) : -1;
                token = parser.nextToken();
                if (start >= 0 && open.size() == 1 && Document.isIdentity(key, parser, id)) {
                    continue;
                }
                if (excluded.isMatched()) {
                    parser.skipChildren().finishToken();
                    cut(start, Json.offset(parser));
                    continue;
                }
                if (place.masked().isMatched() && !place.hashed().isMatched() && DataKeys.isData(key)) {
                    replace(start, Json.tokenStart(parser), '"' + redactor.mask(key) + "\":");
                }
            }
            if (token.isStructEnd()) {
                open.pop();
            } else if (excluded.isEmpty() && masked.isEmpty()) {
                parser.skipChildren();
            } else if (token.isStructStart()) {
                open.push(new Place(excluded, masked, hashed));
            } else if (masked.isMatched() && !hashed.isMatched() && token != JsonToken.VALUE_NULL) {
                String hash = redactor.mask(parser);
                replace(Json.tokenStart(parser), Json.offset(parser), '"' + hash + '"');
            }
        }
        if (from == 0) {
            return input;
        }
        kept.write(input, from, input.length - from);
        return kept.toByteArray();
    }

    private void replace(int start, int end, String text) {
        kept.write(input, from, start - from);
        kept.writeBytes(text.getBytes(UTF_8));
        from = end;
    }

    /** A member goes with the comma before it, or if no member is left before it, with the one behind. */
    private void cut(int start, int end) {
        int before = start;
        while (before > from && isSpace(input[before - 1])) {
            before--;
        }
        boolean followsComma = before > from && input[before - 1] == ',';
        kept.write(input, from, (followsComma ? before - 1 : before) - from);
        from = end;
        if (!followsComma) {
            while (from < input.length && isSpace(input[from])) {
                from++;
            }
            from += from < input.length && input[from] == ',' ? 1 : 0;
        }
    }

    private static boolean isSpace(byte code) {
        return code == ' ' || code == '\t' || code == '\n' || code == '\r';
    }
}
