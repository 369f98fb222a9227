// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import com.google.common.collect.Maps;
import io.couchflow.errors.ServerException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Where a feed resumes.
 *
 * @param seq the server's token, verbatim. Tokens cannot be ordered.
 * @param marks the stored form of its {@link Mark}s. Those that a reader does not know are carried along.
 */
public record Position(String seq, Map<String, String> marks) {
    /** Counts the pages in which the server sent changes again. */
    public static final Mark<Long> REPLAYS = Mark.number("replays");

    /** CouchDB's counter in front, or the parts of a Sync Gateway token. */
    private static final Pattern NUMBERS = Pattern.compile("\\G(\\d{1,18}):*");

    private static final String SEQ = "seq";
    private static final String VERSION = "version";
    private static final String CURRENT_VERSION = "1";

    public Position {
        marks = Map.copyOf(marks);
    }

    public static Position of(String seq) {
        return new Position(seq, Map.of());
    }

    /** Reads a stored offset. One that a user has set needs no more than its seq. */
    public static Position fromOffset(Map<String, ?> offset) {
        Map<String, String> marks = new HashMap<>();
        offset.forEach((key, value) -> {
            if (value != null) {
                marks.put(key, value.toString());
            }
        });
        String version = marks.remove(VERSION);
        if (version != null && !version.equals(CURRENT_VERSION)) {
            throw ServerException.fatal("The offset was written by a newer release of Couchflow. Upgrade this one.");
        }
        String seq = marks.remove(SEQ);
        if (seq == null) {
            throw ServerException.fatal("An offset needs a \"seq\", as in {\"seq\": \"0\"}.");
        }
        return new Position(seq, marks);
    }

    public Map<String, String> toOffset() {
        Map<String, String> offset = new TreeMap<>(marks);
        offset.put(SEQ, seq);
        offset.put(VERSION, CURRENT_VERSION);
        return Collections.unmodifiableMap(offset);
    }

    /** Roughly how many updates the database had had at this position. It is for people to see, and decides nothing. */
    public long number() {
        return NUMBERS.matcher(seq)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .max()
                .orElse(0);
    }

    public Position at(String next) {
        return new Position(next, marks);
    }

    public <T> Optional<T> get(Mark<T> mark) {
        return Optional.ofNullable(mark.read().apply(marks));
    }

    public boolean has(Mark<?> mark) {
        return get(mark).isPresent();
    }

    public <T> Position with(Mark<T> mark, T value) {
        Map<String, String> changed = new HashMap<>(without(mark).marks);
        changed.putAll(mark.write().apply(value));
        return new Position(seq, changed);
    }

    public Position without(Mark<?> mark) {
        return new Position(seq, Maps.filterKeys(marks, mark.owns().negate()::test));
    }
}
