// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.List;

/**
 * The changes of one database between two positions. Only when all are delivered is it safe to resume from {@code to}.
 *
 * @param pending how many changes are still to come, at most, according to the server; 0 if it does not say
 */
public record ChangePage(
        String database, Position from, Position to, List<Change> changes, boolean caughtUp, long pending) {
    private static final int OVERHEAD_BYTES = 2000;

    /** Whether the server sent changes again, as after a failover. */
    public boolean isReplay() {
        return to.has(Position.REPLAYS) && !to.get(Position.REPLAYS).equals(from.get(Position.REPLAYS));
    }

    public ChangePage between(Position start, Position end) {
        return new ChangePage(database, start, end, changes, caughtUp, pending);
    }

    public ChangePage with(List<Change> others) {
        return new ChangePage(database, from, to, others, caughtUp, pending);
    }

    public long bytes() {
        return OVERHEAD_BYTES + Change.bytesOf(changes);
    }
}
