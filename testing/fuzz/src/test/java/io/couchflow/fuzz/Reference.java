// SPDX-License-Identifier: Apache-2.0
package io.couchflow.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.couchflow.json.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Jackson's tree parser, on text that the JDK has decoded. So it shares no tokenizer with the code under test. */
public final class Reference {
    private static final ObjectReader TREES = reader();

    private Reference() {}

    /** A missing node unless the bytes are one JSON value in UTF-8. Of a repeated key, the last counts. */
    public static JsonNode tree(byte[] json) {
        return read(TREES, json);
    }

    public static JsonNode tree(String json) {
        return tree(json.getBytes(UTF_8));
    }

    public static boolean repeatsAKey(byte[] json) {
        return !tree(json).equals(read(TREES.with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION), json));
    }

    public static boolean isUtf8(byte[] bytes) {
        try {
            UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
            return true;
        } catch (CharacterCodingException e) {
            return false;
        }
    }

    private static JsonNode read(ObjectReader reader, byte[] json) {
        try {
            return isUtf8(json) ? reader.readTree(new String(json, UTF_8)) : MissingNode.getInstance();
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    private static ObjectReader reader() {
        ObjectMapper mapper = new ObjectMapper();
        mapper.getFactory()
                .setStreamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Json.MAX_DEPTH)
                        .maxNumberLength(Json.MAX_DIGITS)
                        .build());
        return mapper.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    }
}
