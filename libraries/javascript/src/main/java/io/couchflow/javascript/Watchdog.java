// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Stops a call that runs too long or fills the heap. One thread polls the running call, which is cheaper than a timer for each, and ends after a second without calls.
 */
public final class Watchdog {
    private static final Duration TICK = Duration.ofMillis(10);
    private static final int IDLE_TICKS = 100;

    private final Duration limit;
    private final Heap duringCall = new Heap();
    private final Heap betweenCalls = new Heap();
    private @Nullable Runnable stop;
    private @Nullable String stopReason;
    private boolean watching;
    private long caller;
    private long allocatedBefore;
    /** By the calls that have ended, since {@link #callsHaveFilledHeap} last read the heap. */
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
        duringCall.reset();
        stopReason = null;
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
        return stopReason;
    }

    /** Whether small calls may have piled up data, so that their engine should be dropped. Ask after each call. */
    public synchronized boolean callsHaveFilledHeap() {
        if (allocatedByCalls < Heap.SUSPECT_BYTES / 4) {
            return false;
        }
        allocatedByCalls = 0;
        return betweenCalls.hasFilledUp();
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
                stopReason = stop == null ? stopReason : reasonToStop();
                overdue = stopReason == null ? null : stop;
            }
            if (overdue != null) {
                overdue.run();
            }
        }
    }

    private @Nullable String reasonToStop() {
        if (stopReason != null) {
            return stopReason;
        }
        if (TICK.multipliedBy(ticks - 1).compareTo(limit) >= 0) {
            long millis = limit.toMillis();
            return "it ran past the time limit of " + (millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms");
        }
        return duringCall.hasFilledUp() && allocatedByCall() >= Heap.SUSPECT_BYTES ? Heap.NEARLY_FULL_MESSAGE : null;
    }
}
