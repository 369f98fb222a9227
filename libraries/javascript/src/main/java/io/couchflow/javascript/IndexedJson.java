// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object that has been checked, and the place of each value in its bytes. Nothing is decoded until it is asked for.
 *
 * <p>Values are numbered in the order in which they begin.
 */
public final class IndexedJson {
    public static final int ROOT = 0;
    public static final int NONE = -1;

    private static final int USUAL_BYTES_PER_VALUE = 16;
    private static final int MAX_FIRST_CAPACITY = 1024;

    private final byte[] bytes;
    private int[] starts;
    /** Not kept for a string, whose end the parser only tells once it has decoded it. */
    private int[] ends;

    private int[] afters;
    private String[] names;

    private IndexedJson(byte[] bytes) {
        this.bytes = bytes;
        int capacity = Math.min(bytes.length / USUAL_BYTES_PER_VALUE + 1, MAX_FIRST_CAPACITY);
        starts = new int[capacity];
        ends = new int[capacity];
        afters = new int[capacity];
        names = new String[capacity];
    }

    /** Null unless the JSON is one object. */
    public static @Nullable IndexedJson of(byte[] bytes) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(bytes)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            IndexedJson json = new IndexedJson(bytes);
            json.index(parser);
            return parser.nextToken() == null ? json : null;
        }
    }

    /** Until an object or array ends, its entry in {@link #afters} holds its parent. */
    private void index(JsonParser parser) throws IOException {
        int count = 0;
        int open = NONE;
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            if (token.isStructEnd()) {
                int parent = afters[open];
                afters[open] = count;
                ends[open] = Json.offset(parser);
                open = parent;
                if (open == NONE) {
                    return;
                }
                continue;
            }
            int value = count++;
            if (value == starts.length) {
                grow();
            }
            if (token == JsonToken.FIELD_NAME) {
                names[value] = parser.currentName();
                token = parser.nextToken();
            }
            starts[value] = Json.tokenStart(parser);
            if (token.isStructStart()) {
                afters[value] = open;
                open = value;
            } else {
                afters[value] = count;
                ends[value] = token == JsonToken.VALUE_STRING ? NONE : starts[value] + parser.getTextLength();
            }
        }
    }

    private void grow() {
        int capacity = starts.length + starts.length / 2 + 8;
        starts = Arrays.copyOf(starts, capacity);
        ends = Arrays.copyOf(ends, capacity);
        afters = Arrays.copyOf(afters, capacity);
        names = Arrays.copyOf(names, capacity);
    }

    public int byteCount() {
        return bytes.length;
    }

    /** The first value that is neither this one nor inside it. */
    public int after(int value) {
        return afters[value];
    }

    /** Of an object's members or an array's elements. */
    int childCount(int parent) {
        int count = 0;
        for (int child = parent + 1; child < afters[parent]; child = afters[child]) {
            count++;
        }
        return count;
    }

    int[] children(int parent) {
        int[] children = new int[childCount(parent)];
        for (int i = 0, child = parent + 1; i < children.length; child = afters[child]) {
            children[i++] = child;
        }
        return children;
    }

    /** The last top-level member of this name, or {@link #NONE}. */
    public int field(String name) {
        int found = NONE;
        for (int child = ROOT + 1; child < afters[ROOT]; child = afters[child]) {
            found = name.equals(names[child]) ? child : found;
        }
        return found;
    }

    /** The key of a member. */
    public String name(int member) {
        return names[member];
    }

    public Type type(int value) {
        return switch (bytes[starts[value]]) {
            case '{' -> Type.OBJECT;
            case '[' -> Type.ARRAY;
            case '"' -> Type.STRING;
            case 't' -> Type.TRUE;
            case 'f' -> Type.FALSE;
            case 'n' -> Type.NULL;
            default -> Type.NUMBER;
        };
    }

    /** A value as the JSON spells it. */
    public String spelling(int value) {
        return new String(bytes, starts[value], end(value) - starts[value], UTF_8);
    }

    /** What a string says. */
    public String text(int string) {
        String text = new String(bytes, starts[string] + 1, end(string) - starts[string] - 2, UTF_8);
        if (text.indexOf('\\') < 0) {
            return text;
        }
        try (JsonParser parser = Json.FACTORY.createParser('"' + text + '"')) {
            return parser.nextTextValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void copy(int value, OutputStream out) throws IOException {
        out.write(bytes, starts[value], end(value) - starts[value]);
    }

    private int end(int value) {
        if (ends[value] != NONE) {
            return ends[value];
        }
        int at = starts[value] + 1;
        while (bytes[at] != '"') {
            at += bytes[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }

    public enum Type {
        OBJECT,
        ARRAY,
        STRING,
        NUMBER,
        TRUE,
        FALSE,
        NULL
    }
}
