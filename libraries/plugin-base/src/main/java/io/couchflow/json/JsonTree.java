// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A small piece of JSON, read whole. A path that leads nowhere gives an empty tree. */
public record JsonTree(@Nullable Object value) {
    private static final JSON JR =
            JSON.std.without(JSON.Feature.FAIL_ON_DUPLICATE_MAP_KEYS).with(JSON.Feature.WRITE_NULL_PROPERTIES);

    public static JsonTree read(JsonParser parser) throws IOException {
        return new JsonTree(JR.anyFrom(parser));
    }

    /** For JSON that is known to be sound. */
    public static JsonTree parse(byte[] json) {
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            return read(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] toJson() {
        return Json.write(json -> JR.write(value, json));
    }

    public JsonTree path(String... keys) {
        Object found = value;
        for (String key : keys) {
            found = found instanceof Map<?, ?> object ? object.get(key) : null;
        }
        return new JsonTree(found);
    }

    public JsonTree element(int index) {
        return new JsonTree(value instanceof List<?> array && index < array.size() ? array.get(index) : null);
    }

    public List<JsonTree> elements() {
        return value instanceof List<?> array
                ? array.stream().map(JsonTree::new).toList()
                : List.of();
    }

    /** The scalar at a path as text, or an empty text. */
    public String text(String... keys) {
        Object found = path(keys).value();
        return found == null || found instanceof Map || found instanceof List ? "" : found.toString();
    }

    /** An object's members, in their order, each as {@link #text} gives it. */
    public Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        if (value instanceof Map<?, ?> members) {
            members.keySet().forEach(key -> texts.put(key.toString(), text(key.toString())));
        }
        return texts;
    }

    public boolean isObject() {
        return value instanceof Map;
    }
}
