// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.couchflow.feed.Position;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A watermark that trails the newest sequence, to find the writes that committed out of order.
 *
 * <p>To see a sequence proves that all lower ones had been given out by then. So a scan that begins a delay later finds
 * each of those writes, unless it took longer than that to commit.
 *
 * @param through everything up to here has been scanned so
 * @param target a sequence that was seen at {@code seenMillis}
 */
record Rescan(Duration delay, long through, long target, long seenMillis) {
    static Rescan from(Duration delay, long through) {
        return new Rescan(delay, through, through, 0);
    }

    /** Reads the rescan with this delay from an offset. */
    static Optional<Rescan> storedIn(Position position, Duration delay) {
        String mark = Strings.nullToEmpty(position.mark(markName(delay)));
        if (!mark.matches("\\d{1,18} \\d{1,18} \\d{1,18}")) {
            return Optional.empty();
        }
        List<Long> numbers =
                Splitter.on(' ').splitToStream(mark).map(Long::valueOf).toList();
        return Optional.of(new Rescan(delay, numbers.get(0), numbers.get(1), numbers.get(2)));
    }

    /** The time is stored too. Otherwise a task that restarts often would never reach its longest delay. */
    Position storeIn(Position position) {
        return position.with(markName(delay), through + " " + target + " " + seenMillis);
    }

    boolean isDue(long nowMillis) {
        return through < target && nowMillis - seenMillis >= delay.toMillis();
    }

    Rescan at(long seq) {
        return new Rescan(delay, seq, target, seenMillis);
    }

    /** Takes the next target, if this one is reached. */
    Rescan following(long newest, long nowMillis) {
        return through == target && target < newest ? new Rescan(delay, through, newest, nowMillis) : this;
    }

    private static String markName(Duration delay) {
        return "rescan." + delay.toMillis();
    }
}
