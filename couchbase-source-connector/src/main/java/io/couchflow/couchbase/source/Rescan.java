// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.base.Splitter;
import io.couchflow.feed.Mark;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A watermark that trails the newest sequence, to find the writes that committed out of order.
 *
 * <p>To see a sequence proves that all lower ones had been given out by then. So a scan that begins a delay later finds
 * each of those writes, unless it took longer than that to commit.
 *
 * @param through everything up to here has been scanned again after that delay
 * @param target a sequence that was seen at {@code seenMillis}
 */
record Rescan(Duration delay, long through, long target, long seenMillis) {
    static Rescan from(Duration delay, long through) {
        return new Rescan(delay, through, through, 0);
    }

    /** The time is stored too. Otherwise a task that restarts often would never reach its longest delay. */
    static Mark<Rescan> mark(Duration delay) {
        return Mark.text("rescan." + delay.toMillis())
                .as(
                        text -> parse(delay, text),
                        rescan -> rescan.through + " " + rescan.target + " " + rescan.seenMillis);
    }

    private static @Nullable Rescan parse(Duration delay, String text) {
        if (!text.matches("\\d{1,18} \\d{1,18} \\d{1,18}")) {
            return null;
        }
        List<Long> numbers =
                Splitter.on(' ').splitToStream(text).map(Long::valueOf).toList();
        return new Rescan(delay, numbers.get(0), numbers.get(1), numbers.get(2));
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
}
