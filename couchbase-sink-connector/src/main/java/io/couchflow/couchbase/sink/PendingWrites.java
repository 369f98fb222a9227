// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One document's unacknowledged writes, oldest first. */
final class PendingWrites {
    final Write.Target target;
    final Deque<Write> writes = new ArrayDeque<>(2);
    /** The one that has been sent. */
    @Nullable
    Write inFlight;

    PendingWrites(Write.Target target) {
        this.target = target;
    }

    /**
     * The newest write that makes all before it needless. Those stay until it is acknowledged: if Couchbase refuses it,
     * the one before it is what the document should hold.
     */
    Write next(SinkSettings.Mode mode) {
        if (mode != SinkSettings.Mode.UPSERT) {
            return writes.getFirst();
        }
        for (Iterator<Write> newestFirst = writes.descendingIterator(); newestFirst.hasNext(); ) {
            Write write = newestFirst.next();
            // One that keeps the expiry depends on the last that set or cleared it.
            if (!(write.expiry instanceof Expiry.Keep)) {
                return write;
            }
        }
        return writes.getLast();
    }

    /** Removes the write and all before it, and returns their weight. */
    long removeThrough(Write acknowledged) {
        long weight = 0;
        Write removed;
        do {
            removed = writes.removeFirst();
            weight += removed.weight();
        } while (removed != acknowledged);
        return weight;
    }

    /** Removes the chosen writes that are not in flight, and returns their weight. */
    long abandon(Predicate<Write> chosen) {
        long weight = 0;
        for (Write write : writes) {
            write.abandoned |= chosen.test(write);
            weight += write.abandoned && write != inFlight ? write.weight() : 0;
        }
        writes.removeIf(write -> write.abandoned && write != inFlight);
        return weight;
    }
}
