// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Follows some {@link FieldPath#parsePattern patterns} down a document, a key at a time. */
public final class PathPatterns {
    static final String ANY_DEPTH = "**";

    private static final PathPatterns MATCHED = new PathPatterns(List.of());

    /** The keys that each pattern has yet to match. */
    private final List<List<String>> rests;
    /** What is left below a key that only {@code **} matches, which most keys are. */
    private final PathPatterns belowOtherKey;

    private PathPatterns(List<List<String>> rests) {
        this.rests = rests;
        List<List<String>> open = expanded(rests.stream().filter(PathPatterns::beginsWithStars));
        this.belowOtherKey = open.equals(rests) ? this : new PathPatterns(open);
    }

    /** At the top of a document. */
    public static PathPatterns of(List<FieldPath> patterns) {
        return of(patterns.stream().map(FieldPath::keys));
    }

    private static PathPatterns of(Stream<List<String>> rests) {
        List<List<String>> all = expanded(rests);
        return all.contains(List.<String>of()) ? MATCHED : new PathPatterns(all);
    }

    /** Each rest as it is, and also with its leading {@code **} standing for no key. */
    private static List<List<String>> expanded(Stream<List<String>> rests) {
        return rests.flatMap(rest -> Stream.iterate(
                        rest, Objects::nonNull, keys -> beginsWithStars(keys) ? keys.subList(1, keys.size()) : null))
                .distinct()
                .toList();
    }

    private static boolean beginsWithStars(List<String> rest) {
        return !rest.isEmpty() && rest.get(0).equals(ANY_DEPTH);
    }

    public PathPatterns at(String key) {
        List<List<String>> next = null;
        for (List<String> rest : rests) {
            if (!beginsWithStars(rest) && matches(rest.get(0), key)) {
                if (rest.size() == 1) {
                    return MATCHED;
                }
                next = next == null ? new ArrayList<>(belowOtherKey.rests) : next;
                next.add(rest.subList(1, rest.size()));
            }
        }
        return next == null ? belowOtherKey : of(next.stream());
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
        return rests.isEmpty() && !isMatched();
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
