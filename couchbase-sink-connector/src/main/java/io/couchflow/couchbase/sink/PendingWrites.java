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

    /** Removes the write and all before it, and returns the heap that they held. */
    long removeThrough(Write acknowledged) {
        long heapBytes = 0;
        Write removed;
        do {
            removed = writes.removeFirst();
            heapBytes += removed.heapBytes();
        } while (removed != acknowledged);
        return heapBytes;
    }

    /** Removes the chosen writes that are not in flight, and returns the heap that they held. */
    long abandon(Predicate<Write> chosen) {
        long heapBytes = 0;
        for (Write write : writes) {
            write.abandoned |= chosen.test(write);
            heapBytes += write.abandoned && write != inFlight ? write.heapBytes() : 0;
        }
        writes.removeIf(write -> write.abandoned && write != inFlight);
        return heapBytes;
    }
}
