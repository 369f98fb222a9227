// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import com.google.common.collect.Iterables;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One document's unacknowledged writes, oldest first. */
final class PendingWrites<W extends SinkWrite> {
    final Object target;
    final Deque<W> writes = new ArrayDeque<>(2);
    /** The one that has been sent. */
    @Nullable
    W inFlight;

    PendingWrites(Object target) {
        this.target = target;
    }

    /**
     * The write to send, which is the newest that makes all before it needless. Those stay until it is acknowledged: if
     * the server refuses it, the one before it is what the document should hold.
     */
    W next() {
        for (Iterator<W> newestFirst = writes.descendingIterator(); newestFirst.hasNext(); ) {
            W write = newestFirst.next();
            if (write.replacesEverything()) {
                return write;
            }
        }
        return Iterables.tryFind(writes, SinkWrite::affectsLaterWrites).or(writes.getLast());
    }

    /** Removes the write and all before it, and returns the heap that they held. */
    long removeThrough(W acknowledged) {
        long heapBytes = 0;
        W removed;
        do {
            removed = writes.removeFirst();
            heapBytes += removed.heapBytes();
        } while (removed != acknowledged);
        return heapBytes;
    }

    /** Removes the chosen writes that are not in flight, and returns the heap that they held. */
    long abandon(Predicate<SinkWrite> chosen) {
        long heapBytes = 0;
        for (W write : writes) {
            write.abandoned |= chosen.test(write);
            heapBytes += write.abandoned && write != inFlight ? write.heapBytes() : 0;
        }
        writes.removeIf(write -> write.abandoned && write != inFlight);
        return heapBytes;
    }
}
