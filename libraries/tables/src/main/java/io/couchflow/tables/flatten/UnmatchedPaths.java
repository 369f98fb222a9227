// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the declared, excluded and masked paths that no document has, each with the nearest path that one does have. */
public final class UnmatchedPaths {
    /** Documents that use data as keys have no end of paths. Those past the limit are matched, but not suggested. */
    private static final int MAX_REMEMBERED = 10_000;

    private static final int MAX_KEY_CHARS = 200;
    private static final int MAX_LEVELS = 200;

    // The names of the settings, which the stored state has too.
    private static final String COLUMNS = "columns";
    private static final String EXCLUDE = "exclude";
    private static final String MASK = "mask";

    private record Rule(String setting, FieldPath path) {
        String name() {
            return setting + ":" + path;
        }

        /** A declaration does not reach into arrays. */
        boolean matches(Place place) {
            return setting.equals(COLUMNS) ? !place.inArray && path.equals(place.path) : path.covers(place.path);
        }
    }

    private static final class Place {
        final FieldPath path;
        final boolean inArray;
        final Map<String, Place> members = new HashMap<>();

        @Nullable
        Place elements;

        Place(FieldPath path, boolean inArray) {
            this.path = path;
            this.inArray = inArray;
        }

        Place elements() {
            if (elements == null) {
                elements = inArray ? this : new Place(path, true);
            }
            return elements;
        }
    }

    private final Redactor redactor;
    private final Place top = new Place(FieldPath.NONE, false);
    /** The nearest path so far, or an empty text before the first document. */
    private final Map<Rule, String> unmatched = new LinkedHashMap<>();

    private int remembered;

    public UnmatchedPaths(List<Declaration> declarations, Redactor redactor) {
        this.redactor = redactor;
        declarations.forEach(declared -> unmatched.put(new Rule(COLUMNS, declared.path()), ""));
        redactor.exclusions.forEach(excluded -> unmatched.put(new Rule(EXCLUDE, excluded), ""));
        redactor.masks.forEach(masked -> unmatched.put(new Rule(MASK, masked), ""));
    }

    /** Costs nothing once every path has been found. */
    public void observe(byte[] document) {
        if (unmatched.isEmpty()) {
            return;
        }
        try (JsonParser parser = Json.FACTORY.createParser(document)) {
            parser.nextToken();
            walk(parser, top, 0);
        } catch (IOException reportedByItsReader) {
            // Whoever flattens the document reports it.
        }
    }

    private void walk(JsonParser parser, Place place, int level) throws IOException {
        if (level > MAX_LEVELS) {
            parser.skipChildren();
        } else if (parser.isExpectedStartObjectToken()) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                walk(parser, member(place, key), level + 1);
            }
        } else if (parser.isExpectedStartArrayToken()) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                walk(parser, place.elements(), level + 1);
            }
        }
    }

    private Place member(Place parent, String key) {
        Place known = parent.members.get(key);
        if (known != null) {
            return known;
        }
        Place place = new Place(parent.path.then(List.of(key)), parent.inArray);
        unmatched.keySet().removeIf(rule -> rule.matches(place));
        if (remembered < MAX_REMEMBERED && key.length() <= MAX_KEY_CHARS) {
            remembered++;
            parent.members.put(key, place);
            // The keys below an excluded or masked path may be what the user wants hidden.
            if (!redactor.excludes(parent.path) && !redactor.masks(parent.path)) {
                unmatched.replaceAll((rule, nearest) -> nearer(rule, nearest, place.path.toString()));
            }
        }
        return place;
    }

    private static String nearer(Rule rule, String old, String other) {
        return old.isEmpty() || (!other.isEmpty() && distance(rule, other) < distance(rule, old)) ? other : old;
    }

    /** The right key under another parent ranks like a typo of one letter. */
    private static int distance(Rule rule, String path) {
        String given = rule.path.toString().replace("**.", "");
        return path.endsWith("." + given) || given.endsWith("." + path) ? 1 : Spelling.distance(given, path);
    }

    /** What {@link #resume} needs of the documents so far. It is empty once every path has been found. */
    public Map<String, String> state() {
        Map<String, String> state = new HashMap<>();
        unmatched.forEach((rule, nearest) -> state.put(rule.name(), nearest));
        return state;
    }

    /** Takes in the documents that an earlier run observed. A path that its state does not name counts as found. */
    public void resume(Map<String, String> state) {
        unmatched.keySet().removeIf(rule -> !state.containsKey(rule.name()));
        unmatched.replaceAll((rule, nearest) -> nearer(rule, nearest, state.getOrDefault(rule.name(), "")));
    }

    /** A line for each path, once there has been a document. */
    public List<String> report() {
        List<String> lines = new ArrayList<>();
        unmatched.forEach((rule, nearest) -> {
            String path = rule.path.toString();
            String start = rule.setting + " names " + Json.quote(path);
            if (nearest.equals(path)) {
                lines.add(start + ", which is inside an array. A column cannot be declared there.");
            } else if (!nearest.isEmpty()) {
                lines.add(start + ", which no document has had so far." + Spelling.nearest(Set.of(nearest), path));
            }
        });
        return lines;
    }
}
