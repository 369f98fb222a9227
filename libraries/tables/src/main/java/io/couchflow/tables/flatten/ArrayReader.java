// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.ArrayShape;
import io.couchflow.tables.catalog.ArrayShape.Sort;
import io.couchflow.tables.catalog.Element;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one array or map of a document, in the document's own parse: its shape, and its text with {@link ArrayMarks}. */
final class ArrayReader {
    /** MySQL's JSON ends at 100 levels, and at keys of 64 KB. */
    static final int MAX_LEVELS = 99;

    static final int MAX_KEY_CHARS = 16_000;
    /** MySQL refuses more than 308 digits before the point, whatever the exponent. */
    private static final int MAX_NUMBER_CHARS = 300;

    private static final Pattern ZERO = Pattern.compile("-?0(\\.0+)?([eE][+-]?\\d{1,2})?");

    private final JsonParser parser;
    private final byte[] input;
    /** Whether the shape is built here. Otherwise it is the view's, and is only compared, which allocates nothing. */
    private final boolean recording;

    private final ArrayShape shape;
    private final int start;
    private final int end;
    /** The offsets at which numbers that count as text begin and end. */
    private final List<Integer> marks = new ArrayList<>(0);

    /** Null for an array. */
    private final @Nullable List<String> mapKeys;

    private int level = 1;
    private boolean unreadable;
    private boolean fits = true;

    /**
     * Moves the parser from the array's start to its end.
     *
     * @param view the values that the array's view has columns for, or null if there is no view
     */
    ArrayReader(JsonParser parser, byte[] input, @Nullable ArrayShape view) throws IOException {
        this.parser = parser;
        this.input = input;
        this.recording = view == null;
        this.shape = view == null ? new ArrayShape() : view;
        this.start = Json.tokenStart(parser);
        this.mapKeys = parser.isExpectedStartObjectToken() ? new ArrayList<>() : null;
        for (JsonToken token = next(); level > 0; token = next()) {
            if (mapKeys != null && token == JsonToken.FIELD_NAME) {
                mapKeys.add(parser.currentName());
            } else {
                read(token, shape, 0);
            }
        }
        this.end = Json.offset(parser);
    }

    private static ArrayShape shapeOf(byte[] array) throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(array)) {
            parser.nextToken();
            return new ArrayReader(parser, array, null).shape;
        }
    }

    boolean isEmptyMap() {
        return mapKeys != null && mapKeys.isEmpty();
    }

    /** A view would have a row for each, or not, as its database pleases. */
    boolean repeatsAKey() {
        return mapKeys != null && new HashSet<>(mapKeys).size() < mapKeys.size();
    }

    boolean fitsItsView() {
        return !recording && fits;
    }

    ArrayShape shape() throws IOException {
        if (unreadable) {
            return new ArrayShape();
        }
        return recording ? shape : shapeOf(Arrays.copyOfRange(input, start, end));
    }

    String text() {
        if (unreadable) {
            return between(start, end) + ArrayMarks.UNREADABLE;
        }
        return ArrayMarks.markLoneSurrogates(marks.isEmpty() ? ArrayMarks.unmarked(between(start, end)) : marked());
    }

    private String marked() {
        StringBuilder text = new StringBuilder();
        int from = start;
        for (int mark : marks) {
            text.append(between(from, mark).replace('\t', ' ')).append(ArrayMarks.AS_TEXT);
            from = mark;
        }
        return text.append(between(from, end).replace('\t', ' ')).toString();
    }

    private void read(JsonToken token, ArrayShape place, int keys) throws IOException {
        if (token == JsonToken.START_OBJECT && keys < Element.MAX_KEYS) {
            while (next() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                ArrayShape field = recording ? place.addField(key) : place.field(key);
                read(next(), field, keys + 1);
            }
        } else if (token.isStructStart()) {
            note(place, Sort.JSON);
            for (int own = level; level >= own; ) {
                if (next().isNumeric()) {
                    number();
                }
            }
        } else if (token.isNumeric()) {
            note(place, number());
        } else if (token != JsonToken.VALUE_NULL) {
            note(place, token.isBoolean() ? Sort.BOOLEAN : Sort.TEXT);
        }
    }

    private void note(ArrayShape place, Sort sort) {
        if (recording) {
            place.add(sort);
        } else {
            fits &= place.has(sort);
        }
    }

    private JsonToken next() throws IOException {
        JsonToken token = parser.nextToken();
        if (token == JsonToken.FIELD_NAME) {
            unreadable |= parser.currentName().length() > MAX_KEY_CHARS;
        } else if (token.isStructStart()) {
            unreadable |= ++level > MAX_LEVELS;
        } else if (token.isStructEnd()) {
            level--;
        }
        return token;
    }

    private Sort number() throws IOException {
        if (countsAsText(parser)) {
            marks.add(Json.tokenStart(parser));
            marks.add(Json.tokenStart(parser) + parser.getTextLength());
            return Sort.TEXT;
        }
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT) {
            return Sort.FRACTION;
        }
        return parser.getTextLength() < 16 ? Sort.SMALL_INTEGER : Sort.of(parser.getLongValue());
    }

    /** Decodes a number only if its length or an exponent could make a difference. */
    static boolean countsAsText(JsonParser parser) throws IOException {
        int length = parser.getTextLength();
        return parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
                ? length > MAX_NUMBER_CHARS || (Json.hasExponent(parser) && !isDouble(parser))
                : length >= 16 && parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER;
    }

    /** PostgreSQL fails on a number that is too small for a double, too. */
    private static boolean isDouble(JsonParser parser) throws IOException {
        double value = parser.getDoubleValue();
        return value == 0 ? ZERO.matcher(parser.getText()).matches() : Double.isFinite(value);
    }

    private String between(int from, int to) {
        return new String(input, from, to - from, UTF_8);
    }
}
