// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the paths of the values in a table's {@code _extra} column. */
public final class ExtraPaths {
    /** Documents that use data as keys have no end of paths. */
    private static final int MAX_PATHS = 1000;

    private static final int MAX_DEPTH = 20;

    private final Map<String, Long> counts = new HashMap<>();
    private long rows;
    private long unlisted;

    /** Takes one row's value. */
    public void add(String json) {
        rows++;
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            parser.nextToken();
            walk(parser, new ArrayList<>());
        } catch (IOException editedByHand) {
            unlisted++;
        }
    }

    private void walk(JsonParser parser, List<String> keys) throws IOException {
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            keys.add(key);
            if (parser.nextToken() == JsonToken.START_OBJECT && keys.size() < MAX_DEPTH) {
                walk(parser, keys);
            } else {
                parser.skipChildren();
                count(new FieldPath(keys).toString());
            }
            keys.remove(keys.size() - 1);
        }
    }

    private void count(String path) {
        if (counts.size() < MAX_PATHS || counts.containsKey(path)) {
            counts.merge(path, 1L, Long::sum);
        } else {
            unlisted++;
        }
    }

    public long rows() {
        return rows;
    }

    /** The most frequent first. */
    public List<Map.Entry<String, Long>> paths() {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .toList();
    }

    /** How many values are at paths that {@link #paths} has no room for. */
    public long unlisted() {
        return unlisted;
    }
}
