// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Cuts the excluded members out of a value that stays JSON. A path leads through arrays, into each element. */
final class Pruner {
    private final JsonParser parser;
    private final byte[] input;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    /** The input before this offset has been kept or cut. */
    private int from;

    private Pruner(JsonParser parser, byte[] input) {
        this.parser = parser;
        this.input = input;
        this.from = Json.tokenStart(parser);
    }

    /** Moves past the current value, and returns its bytes without those that the rules at its place exclude. */
    static byte[] slice(JsonParser parser, byte[] input, PathRules rules) throws IOException {
        return rules.excludesBelow() && parser.currentToken().isStructStart()
                ? new Pruner(parser, input).prune(rules)
                : Json.slice(parser, input);
    }

    /** Does not recurse, because arrays nest deeper than the stack. */
    private byte[] prune(PathRules top) throws IOException {
        Deque<PathRules> open = new ArrayDeque<>();
        open.push(top);
        while (!open.isEmpty()) {
            PathRules rules = open.element();
            JsonToken token = parser.nextToken();
            int start = Json.tokenStart(parser);
            if (token == JsonToken.FIELD_NAME) {
                rules = rules.at(parser.currentName());
                token = parser.nextToken();
            }
            if (rules.isExcluded()) {
                parser.skipChildren().finishToken();
                cut(start, Json.offset(parser));
            } else if (token.isStructEnd()) {
                open.pop();
            } else if (token.isStructStart() && rules.excludesBelow()) {
                open.push(rules);
            } else {
                parser.skipChildren();
            }
        }
        kept.write(input, from, Json.offset(parser) - from);
        return kept.toByteArray();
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
