// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.couchflow.errors.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Jackson, with limits above what CouchDB's users store. Its own defaults are below that. */
public final class Json {
    public static final int MAX_DEPTH = 100_000;
    public static final int MAX_DIGITS = 10_000;

    public static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(MAX_DIGITS)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(
                    StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .build();

    private static final int SHOWN_CHARS = 200;

    private Json() {}

    /** Moves past the current value, and returns its bytes as they stand in the parser's input. */
    public static byte[] slice(JsonParser parser, byte[] input) throws IOException {
        int start = tokenStart(parser);
        parser.skipChildren().finishToken();
        return Arrays.copyOfRange(input, start, offset(parser));
    }

    /** Whether the current token is a number with an exponent. It does not decode the number. */
    public static boolean hasExponent(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            char[] text = parser.getTextCharacters();
            for (int i = parser.getTextOffset(), end = i + parser.getTextLength(); i < end; i++) {
                if (text[i] > '9') {
                    return true;
                }
            }
        }
        return false;
    }

    /** Where the current token begins in the parser's bytes. */
    public static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    /** How far the parser has read in its bytes. */
    public static int offset(JsonParser parser) {
        return (int) parser.currentLocation().getByteOffset();
    }

    /** Writes JSON. */
    public interface Writing {
        void to(JsonGenerator json) throws IOException;
    }

    public static byte[] write(Writing writing) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            writing.to(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Without its white space, so that laying it out anew does not count as changing it. */
    public static String compact(String text) {
        byte[] bytes = write(json -> {
            try (JsonParser parser = FACTORY.createParser(text)) {
                while (parser.nextToken() != null) {
                    json.copyCurrentEventExact(parser);
                }
            }
        });
        return new String(bytes, UTF_8);
    }

    /** Quotes users' text for a message: short, on one line, and with nothing that a terminal would obey. */
    public static String quote(String text) {
        String shown = text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text;
        String escaped = new String(JsonStringEncoder.getInstance().quoteAsString(shown));
        return '"' + escaped.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?") + '"';
    }

    public static InputException unreadable(@Nullable String id, String fault) {
        return new InputException((id == null ? "A document" : "The document " + quote(id)) + " " + fault + ".");
    }

    /** Says what is wrong with some JSON. Jackson's own message is left out because it quotes the input. */
    public static String fault(IOException e) {
        if (e instanceof StreamConstraintsException) {
            return "is past the limit of " + MAX_DEPTH + " levels of nesting or " + MAX_DIGITS + " digits in a number";
        }
        return e instanceof JsonProcessingException json && json.getLocation() != null
                ? "is not valid JSON at byte " + json.getLocation().getByteOffset()
                : "is not valid JSON";
    }
}
