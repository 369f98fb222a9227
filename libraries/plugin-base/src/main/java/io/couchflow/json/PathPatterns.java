// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows some {@link FieldPath#parsePattern patterns} down a document, a key at a time. */
public final class PathPatterns {
    static final String ANY_DEPTH = "**";

    private static final PathPatterns MATCHED = new PathPatterns(Set.of(), new HashMap<>());

    /** The keys that each pattern has yet to match. */
    private final Set<List<String>> rests;
    /** The first of those keys, apart from {@code **}. */
    private final String[] heads;
    /** Every state that documents have reached from the same top, so that each is worked out once. */
    private final Map<Set<List<String>>, PathPatterns> states;
    /** By the heads that a key matches. */
    private final Map<List<String>, PathPatterns> below = new ConcurrentHashMap<>();
    /** What is left below a key that only {@code **} matches, which most keys are. */
    private final PathPatterns belowOtherKey;

    private PathPatterns(Set<List<String>> rests, Map<Set<List<String>>, PathPatterns> states) {
        this.rests = rests;
        this.states = states;
        this.heads = rests.stream()
                .filter(rest -> !beginsWithStars(rest))
                .map(rest -> rest.get(0))
                .distinct()
                .toArray(String[]::new);
        Set<List<String>> open = expanded(rests.stream().filter(PathPatterns::beginsWithStars));
        this.belowOtherKey = open.equals(rests) ? this : stateOf(open, states);
    }

    /** At the top of a document. */
    public static PathPatterns of(List<FieldPath> patterns) {
        return stateOf(expanded(patterns.stream().map(FieldPath::keys)), new ConcurrentHashMap<>());
    }

    private static PathPatterns stateOf(Set<List<String>> rests, Map<Set<List<String>>, PathPatterns> states) {
        PathPatterns state = rests.contains(List.<String>of()) ? MATCHED : states.get(rests);
        if (state == null) {
            state = new PathPatterns(rests, states);
            states.put(rests, state);
        }
        return state;
    }

    /** Each rest as it is, and also with its leading {@code **} standing for no key. */
    private static Set<List<String>> expanded(Stream<List<String>> rests) {
        return rests.flatMap(rest -> Stream.iterate(
                        rest, Objects::nonNull, keys -> beginsWithStars(keys) ? keys.subList(1, keys.size()) : null))
                .collect(Collectors.toSet());
    }

    private static boolean beginsWithStars(List<String> rest) {
        return !rest.isEmpty() && rest.get(0).equals(ANY_DEPTH);
    }

    public PathPatterns at(String key) {
        List<String> matched = null;
        for (String head : heads) {
            if (matches(head, key)) {
                matched = matched == null ? new ArrayList<>(1) : matched;
                matched.add(head);
            }
        }
        return matched == null ? belowOtherKey : below.computeIfAbsent(matched, this::after);
    }

    private PathPatterns after(List<String> matched) {
        Stream<List<String>> advanced =
                rests.stream().filter(rest -> matched.contains(rest.get(0))).map(rest -> rest.subList(1, rest.size()));
        return stateOf(expanded(Stream.concat(belowOtherKey.rests.stream(), advanced)), states);
    }

    public PathPatterns at(FieldPath path) {
        PathPatterns below = this;
        for (String key : path.keys()) {
            below = below.at(key);
        }
        return below;
    }

    /** Whether a pattern has matched this path, or a start of it. */
    public boolean isMatched() {
        return this == MATCHED;
    }

    /** Whether no pattern matches here or below. */
    public boolean isEmpty() {
        return heads.length == 0 && !isMatched();
    }

    private static boolean matches(String pattern, String key) {
        int star = pattern.indexOf('*');
        return star < 0
                ? pattern.equals(key)
                : key.length() >= pattern.length() - 1
                        && key.regionMatches(0, pattern, 0, star)
                        && key.endsWith(pattern.substring(star + 1));
    }
}
