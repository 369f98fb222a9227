// SPDX-License-Identifier: Apache-2.0
package io.couchflow.retry;

import io.couchflow.errors.ServerException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Decides, for one loop of requests, whether a failure is tried again and when. */
public final class RetryPolicy {
    private static final long FIRST_DELAY_MS = 100;
    private static final long MAX_DELAY_MS = 10_000;

    private final Consumer<String> warnings;
    private final Duration laterPatience;
    private Duration patience;
    private int failures;
    private long firstFailureNanos;

    public RetryPolicy(Duration patience, Consumer<String> warnings) {
        this(patience, patience, warnings);
    }

    /** The first patience holds until something has succeeded. */
    public RetryPolicy(Duration firstPatience, Duration laterPatience, Consumer<String> warnings) {
        this.warnings = warnings;
        this.patience = firstPatience;
        this.laterPatience = laterPatience;
    }

    public void succeeded() {
        failures = 0;
        patience = laterPatience;
    }

    /** Requests that can be repeated from their start. */
    public interface Call<T> {
        T run() throws InterruptedException;
    }

    public <T> T call(Call<T> call) throws InterruptedException {
        while (true) {
            try {
                T result = call.run();
                succeeded();
                return result;
            } catch (ServerException e) {
                Thread.sleep(delayAfter(e));
            }
        }
    }

    public long delayAfter(ServerException failure) {
        return delayAfter(failure, failure.isRetriable());
    }

    /** The milliseconds to wait before the next attempt. Throws the failure if there is to be none. */
    public long delayAfter(RuntimeException failure, boolean retriable) {
        if (failures == 0) {
            firstFailureNanos = System.nanoTime();
        }
        failures++;
        if (!retriable
                || Duration.ofNanos(System.nanoTime() - firstFailureNanos).compareTo(patience) >= 0) {
            throw failure;
        }
        // A hiccup at the very start is not worth a line, and a long outage is not worth a flood of them.
        if (patience.equals(laterPatience) && (Integer.bitCount(failures) == 1 || failures % 32 == 0)) {
            warnings.accept(failure.getMessage() + " Trying again (failure " + failures + ").");
        }
        long ceiling = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS << Math.min(failures - 1, 16));
        return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    }
}
