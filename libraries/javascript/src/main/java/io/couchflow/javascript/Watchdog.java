// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Stops a call that runs too long or fills the heap. A call costs it no timer: its thread looks at the running call now
 * and then, and ends when there have been none for a while.
 */
public final class Watchdog {
    private static final Duration TICK = Duration.ofMillis(10);
    private static final int IDLE_TICKS = 100;

    private final Duration limit;
    private @Nullable Runnable stop;
    private @Nullable String verdict;
    private boolean watching;
    private long caller;
    private long allocatedBefore;
    /** By the calls that have ended, since {@link #callsHaveAllocatedMuch} last said so. */
    private long allocatedByCalls;

    /** Since the last call began or ended. A pause of the whole JVM counts as one, so it is not held against a call. */
    private long ticks;

    public Watchdog(Duration limit) {
        this.limit = limit;
    }

    public synchronized void begin(Runnable howToStop) {
        stop = howToStop;
        caller = Thread.currentThread().getId();
        allocatedBefore = Heap.allocatedBy(caller);
        verdict = null;
        ticks = 0;
        if (!watching) {
            watching = true;
            Thread thread = new Thread(this::watch, "couchflow-script-watchdog");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Why the call was stopped, or null if it was not. */
    public synchronized @Nullable String end() {
        stop = null;
        ticks = 0;
        allocatedByCalls += allocatedByCall();
        return verdict;
    }

    /** True once each time that the calls together have allocated much. */
    public synchronized boolean callsHaveAllocatedMuch() {
        boolean much = allocatedByCalls >= Heap.MUCH;
        allocatedByCalls = much ? 0 : allocatedByCalls;
        return much;
    }

    private long allocatedByCall() {
        return Heap.allocatedBy(caller) - allocatedBefore;
    }

    private void watch() {
        while (true) {
            Uninterruptibles.sleepUninterruptibly(TICK);
            Runnable overdue;
            synchronized (this) {
                if (++ticks > IDLE_TICKS && stop == null) {
                    watching = false;
                    return;
                }
                verdict = stop == null ? verdict : judge();
                overdue = verdict == null ? null : stop;
            }
            if (overdue != null) {
                overdue.run();
            }
        }
    }

    private @Nullable String judge() {
        if (verdict != null) {
            return verdict;
        }
        if (TICK.multipliedBy(ticks - 1).compareTo(limit) >= 0) {
            long millis = limit.toMillis();
            return "it ran past the time limit of " + (millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms");
        }
        return allocatedByCall() >= Heap.MUCH && Heap.isNearlyFull() ? Heap.FAULT : null;
    }
}
