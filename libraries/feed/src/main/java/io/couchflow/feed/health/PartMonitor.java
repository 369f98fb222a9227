// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import io.couchflow.feed.Lag;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the looks so far have shown of one database or partition. */
final class PartMonitor {
    private static final int MAX_ENDS = 32;

    /** Where the feed or partition ended, and when, for each end that the offset has yet to reach. */
    private final NavigableMap<Long, Long> timesByEnd = new TreeMap<>();

    private ConnectorSample.@Nullable Part last;
    private Status.@Nullable Measurement measured;
    private @Nullable Long currentAsOf;
    /** Since when changes have waited behind the same offset. */
    private @Nullable Long waitingSince;

    private long commitTime = Long.MIN_VALUE;
    private @Nullable Verdict verdict;

    /**
     * Returns whether a commit has worked off some of a backlog.
     *
     * @param excused whether there is a known reason why nothing is committed
     */
    boolean observe(long time, ConnectorSample.Part part, boolean excused) {
        boolean moved = last != null && part.position() != null && !Objects.equals(last.committed(), part.committed());
        if (moved) {
            commitTime = time;
        }
        if (part.position() != null) {
            last = part;
        }
        Lag lag = part.lag();
        if (lag != null) {
            measured = new Status.Measurement(time, lag.count(), lag.atLeast());
            advance(time, Objects.requireNonNullElse(part.position(), 0L), lag);
        }
        if (moved || excused || (lag != null && lag.count() == 0)) {
            waitingSince = null;
        }
        if (waitingSince == null && !excused && lag != null && lag.count() > 0) {
            waitingSince = time;
        }
        return moved && verdict != null && verdict.health() != Health.UP_TO_DATE;
    }

    private void advance(long time, long position, Lag lag) {
        if (lag.count() == 0) {
            timesByEnd.clear();
            currentAsOf = time;
            return;
        }
        Map<Long, Long> reached = timesByEnd.headMap(position, true);
        reached.values().forEach(this::wasCurrentAt);
        reached.clear();
        if (lag.oldestTime() > 0) {
            wasCurrentAt(Math.min(time, lag.oldestTime()));
        }
        if (lag.end() > position) {
            if (timesByEnd.size() == MAX_ENDS) {
                timesByEnd.pollLastEntry();
            }
            timesByEnd.put(lag.end(), time);
        }
    }

    private void wasCurrentAt(long time) {
        currentAsOf = currentAsOf == null ? time : Math.max(currentAsOf, time);
    }

    /** When the offset was last seen to move. */
    long commitTime() {
        return commitTime;
    }

    @Nullable
    Long waitingSince() {
        return waitingSince;
    }

    @Nullable
    Long currentAsOf() {
        return currentAsOf;
    }

    /** An offset that could not be read is given as it was last seen. */
    Status.Offset report(ConnectorSample.Part part, Verdict judged) {
        verdict = judged.following(verdict);
        ConnectorSample.Part read = last == null ? part : last;
        Lag lag = part.lag();
        return new Status.Offset(
                part.name(),
                verdict,
                read.committed(),
                read.position(),
                lag == null ? null : lag.count(),
                lag != null && lag.atLeast(),
                measured,
                currentAsOf);
    }
}
