// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The pages that have been read ahead, bounded in bytes. A page larger than the bound passes alone. */
final class PageQueue {
    private record Queued(ChangePage page, long bytes) {}

    private final long maxBytes;
    private final Queue<Queued> pages = new ArrayDeque<>();
    private long bytes;
    private @Nullable Throwable failure;

    PageQueue(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void put(ChangePage page) throws InterruptedException {
        Queued queued = new Queued(page, page.bytes());
        synchronized (this) {
            while (!pages.isEmpty() && bytes + queued.bytes() > maxBytes) {
                wait();
            }
            if (failure == null) {
                pages.add(queued);
                bytes += queued.bytes();
                notifyAll();
            }
        }
    }

    /** Ends the queue. The pages before the failure are still handed out. */
    synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        notifyAll();
    }

    synchronized @Nullable ChangePage poll(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (pages.isEmpty()) {
            if (failure != null) {
                Throwables.throwIfUnchecked(failure);
                throw new IllegalStateException(failure);
            }
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return null;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        Queued next = pages.remove();
        bytes -= next.bytes();
        notifyAll();
        return next.page();
    }
}
