// SPDX-License-Identifier: Apache-2.0
package io.couchflow.retry;

import static java.util.Objects.requireNonNull;

import io.couchflow.errors.CouchflowException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a failure is retried, after what delay, and whether the user is warned. Delays double, with jitter.
 * An instance counts the consecutive failures of one loop, so one thread at a time may use it.
 */
public final class RetryPolicy {
    /** Warnings come after 1, 2, 4... failures, and then after every so many. */
    private static final int MAX_FAILURES_PER_WARNING = 32;

    private final Consumer<String> warnings;
    private final Duration laterTimeout;
    private Duration timeout;
    private Duration quietPeriod = Duration.ZERO;
    private long firstDelayMs = 100;
    private long maxDelayMs = 10_000;
    private long maxRetries = Long.MAX_VALUE;

    private long failures;
    private long nextWarning;
    private boolean timing;
    private long startNanos;
    private @Nullable RuntimeException lastFailure;

    /** @param timeout counts from the first of the consecutive failures */
    public RetryPolicy(Duration timeout, Consumer<String> warnings) {
        this(timeout, timeout, warnings);
    }

    /** The first timeout holds, without warnings, until something has succeeded. */
    public RetryPolicy(Duration firstTimeout, Duration laterTimeout, Consumer<String> warnings) {
        this.warnings = warnings;
        this.timeout = firstTimeout;
        this.laterTimeout = laterTimeout;
    }

    public RetryPolicy withDelaysMs(long first, long max) {
        firstDelayMs = first;
        maxDelayMs = max;
        return this;
    }

    public RetryPolicy withMaxRetries(long max) {
        maxRetries = max;
        return this;
    }

    /** Gives no warning about failures that end within the period. */
    public RetryPolicy withQuietPeriod(Duration period) {
        quietPeriod = period;
        return this;
    }

    /** Counts the first attempt's own time against the timeout. */
    public RetryPolicy timedFromNow() {
        timing = true;
        startNanos = System.nanoTime();
        return this;
    }

    /** Requests that can be repeated from their start. */
    public interface Call<T> {
        T run() throws InterruptedException;
    }

    /** Repeats the call while it fails with a retriable {@link CouchflowException}. */
    public <T> T call(Call<T> call) throws InterruptedException {
        return call(call, RetryPolicy::isRetriable);
    }

    public <T> T call(Call<T> call, Predicate<RuntimeException> retriable) throws InterruptedException {
        while (true) {
            try {
                T result = call.run();
                succeeded();
                return result;
            } catch (RuntimeException e) {
                lastFailure = e;
                Thread.sleep(delayAfter(e, retriable.test(e)));
            }
        }
    }

    /** Like {@link #call}, but an interrupt stays set, and ends the wait with the last failure. */
    public <T> T get(Supplier<T> call) {
        try {
            return call(call::get);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw requireNonNull(lastFailure);
        }
    }

    public void succeeded() {
        failures = 0;
        nextWarning = 0;
        timing = false;
        timeout = laterTimeout;
    }

    /** How many attempts have failed since the last success. */
    public long failures() {
        return failures;
    }

    public long delayAfter(RuntimeException failure) {
        return delayAfter(failure, isRetriable(failure));
    }

    /** The milliseconds to wait before the next attempt. Throws the failure if there is to be none. */
    public long delayAfter(RuntimeException failure, boolean retriable) {
        if (!retriable) {
            throw failure;
        }
        return nextDelay(failure).orElseThrow(() -> failure);
    }

    /** Counts a retriable failure. Empty once the retries or the time are used up. */
    public OptionalLong nextDelay(Throwable failure) {
        if (!timing) {
            timedFromNow();
        }
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
        if (++failures > maxRetries || elapsed.compareTo(timeout) >= 0) {
            return OptionalLong.empty();
        }
        if (timeout.equals(laterTimeout) && failures >= nextWarning && elapsed.compareTo(quietPeriod) >= 0) {
            nextWarning = failures + Math.min(failures, MAX_FAILURES_PER_WARNING);
            warnings.accept(failure.getMessage() + " Trying again (failure " + failures + ").");
        }
        long ceiling = Math.min(maxDelayMs, firstDelayMs << Math.min(failures - 1, 16));
        return OptionalLong.of(ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1));
    }

    private static boolean isRetriable(RuntimeException failure) {
        return failure instanceof CouchflowException known && known.isRetriable();
    }
}
