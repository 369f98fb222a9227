// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether a task may take its partitions to be still its own. A frozen worker, or one that a transform keeps waiting,
 * loses them without being told, and its consumer hands over old records before it finds out.
 *
 * <p>Each call from the worker renews the lease. After a lapse, the worker must call steadily for as long again, up to
 * 10 s. In that time it either hears from the brokers and takes lost partitions away, or stops the task for lack of them.
 */
final class PartitionLease {
    /** Half of the shortest session that brokers allow by default. */
    static final Duration TERM = Duration.ofSeconds(3);

    private static final Duration LONGEST_HOLD = Duration.ofSeconds(10);
    private static final Logger LOG = LoggerFactory.getLogger(PartitionLease.class);

    private final LongSupplier clockMs;
    private boolean begun;
    private long renewedMs;
    private long holdMs;

    /** @param clockMs the time of day, since {@link System#nanoTime} stands still in a suspended machine */
    PartitionLease(LongSupplier clockMs) {
        this.clockMs = clockMs;
    }

    /** The task has been given partitions. */
    synchronized void begin() {
        renew();
        begun = true;
    }

    synchronized void renew() {
        long now = clockMs.getAsLong();
        long gapMs = Math.abs(now - renewedMs);
        renewedMs = now;
        if (!begun || gapMs < TERM.toMillis()) {
            holdMs = Math.max(0, holdMs - gapMs);
            return;
        }
        holdMs = Math.max(holdMs, Math.min(gapMs, LONGEST_HOLD.toMillis()));
        LOG.info(
                "The worker did not call the task for {} ms. Writes wait for {} ms, in case their partitions have moved.",
                gapMs,
                holdMs);
    }

    synchronized boolean isValid() {
        return !begun || (holdMs == 0 && Math.abs(clockMs.getAsLong() - renewedMs) < TERM.toMillis());
    }
}
