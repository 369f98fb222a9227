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
import java.util.TreeSet;

/** Where an object repeats a key, the last value counts, as in CouchDB and JavaScript. */
final class RepeatedKeys {
    /** Where the members begin. Each reaches up to the next. */
    private record OpenObject(Map<String, Integer> lastStartByKey, TreeSet<Integer> starts) {}

    private RepeatedKeys() {}

    /** The same JSON with spaces in place of each member that a later one overrides. Arrays stay as they are. */
    static byte[] keepLast(byte[] json) throws IOException {
        byte[] kept = json.clone();
        Deque<OpenObject> open = new ArrayDeque<>();
        // Overridden members nest, so they are counted first and blanked in one pass.
        int[] edges = new int[json.length];
        try (JsonParser parser = Json.FACTORY.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                switch (token) {
                    case START_OBJECT -> open.push(new OpenObject(new HashMap<>(), new TreeSet<>()));
                    case END_OBJECT -> open.pop();
                    case FIELD_NAME -> {
                        TreeSet<Integer> starts = open.element().starts();
                        starts.add(Json.tokenStart(parser));
                        Integer overridden = open.element().lastStartByKey().put(parser.currentName(), starts.last());
                        if (overridden != null) {
                            edges[overridden]++;
                            edges[starts.higher(overridden)]--;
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
