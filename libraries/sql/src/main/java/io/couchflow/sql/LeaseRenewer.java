// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.errors.TargetException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The thread that renews a lease between the run's own transactions. */
public final class LeaseRenewer implements AutoCloseable {
    public static final Duration INTERVAL = Duration.ofSeconds(1);
    /** A silent server must not hold up Ctrl-C. */
    private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(10);

    private final Runnable release;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("couchflow-lease")
                    .build());

    public LeaseRenewer(Runnable renew, Runnable release) {
        this.release = release;
        Future<?> unused = thread.scheduleWithFixedDelay(
                () -> attempt(renew), INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (TargetException e) {
            // The next page meets the same trouble, and reports it.
        }
    }

    /** Releases the lease. */
    @Override
    public void close() {
        thread.execute(() -> attempt(release));
        thread.shutdown();
        boolean unused = Uninterruptibles.awaitTerminationUninterruptibly(thread, RELEASE_TIMEOUT);
    }
}
