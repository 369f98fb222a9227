// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import com.google.common.util.concurrent.RateLimiter;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.util.OptionalLong;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies {@code retry.limit} and {@code retry.timeout} to a task's writes, and counts and logs the retries. */
public final class WriteRetries {
    private static final Logger LOG = LoggerFactory.getLogger(WriteRetries.class);

    private static final long FIRST_DELAY_MS = 20;
    /** Short, because a task that gives up a partition waits for its writes to notice. */
    private static final long MAX_DELAY_MS = 1000;

    private final SinkMetrics metrics;
    private final long limit;
    private final Duration timeout;

    /** Shared by all writes, since thousands fail together. */
    private final RateLimiter warnings = RateLimiter.create(0.1);

    public WriteRetries(SinkSettings settings, SinkMetrics metrics) {
        this.metrics = metrics;
        this.limit = settings.retryLimit();
        this.timeout = settings.retryTimeout();
    }

    /** Counts the failures of one write or batch, which begins now. */
    public RetryPolicy newPolicy() {
        return new RetryPolicy(timeout, warning -> {})
                .withDelaysMs(FIRST_DELAY_MS, MAX_DELAY_MS)
                .withMaxRetries(limit)
                .timedFromNow();
    }

    /**
     * The milliseconds to wait after a transient error.
     *
     * @throws ConnectException if the retries or the time are used up
     */
    public long delayAfter(Throwable error, RetryPolicy policy, Object target) {
        OptionalLong delay = policy.nextDelay(error);
        if (delay.isEmpty()) {
            String bound = policy.failures() > limit ? SinkSettings.RETRY_LIMIT : SinkSettings.RETRY_TIMEOUT;
            throw new ConnectException("Could not write " + target + " within " + bound + ": " + error, error);
        }
        metrics.retries.increment();
        if (warnings.tryAcquire()) {
            LOG.warn("Trying to write {} again: {}", target, error.toString());
        }
        return delay.getAsLong();
    }
}
