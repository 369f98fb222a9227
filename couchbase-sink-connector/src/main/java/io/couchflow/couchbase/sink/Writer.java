// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.core.error.DocumentExistsException;
import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.core.error.InvalidArgumentException;
import com.couchbase.client.core.error.ValueTooLargeException;
import com.google.common.util.concurrent.RateLimiter;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees a write through. It is retried, reported as a bad record, or stops the task. */
final class Writer {
    private static final Logger LOG = LoggerFactory.getLogger(Writer.class);

    private static final long FIRST_DELAY_MS = 20;
    /** Short, because a task that gives up a partition waits for its writes to notice. */
    private static final long MAX_DELAY_MS = 1000;

    private final Operations operations;
    private final SinkMetrics metrics;
    private final SinkSettings.Mode mode;
    private final long retryLimit;
    private final Duration retryTimeout;

    /** Shared by all writes, since thousands fail together. */
    private final RateLimiter warnings = RateLimiter.create(0.1);

    Writer(Connection connection, SinkSettings settings, SinkMetrics metrics) {
        this.metrics = metrics;
        this.operations = new Operations(connection, settings, metrics);
        this.mode = settings.mode();
        this.retryLimit = settings.retryLimit();
        this.retryTimeout = settings.retryTimeout();
    }

    static Throwable unwrap(Throwable error) {
        return error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    }

    CompletableFuture<?> write(Write write) {
        Attempts attempts = new Attempts(write);
        attempts.next();
        return attempts.outcome;
    }

    private @Nullable String refusal(Throwable error) {
        if (error instanceof DocumentExistsException) {
            return "Another body has that id, and " + SinkSettings.MODE + " is insert.";
        }
        if (error instanceof DocumentNotFoundException && mode == SinkSettings.Mode.REPLACE) {
            return "It does not exist, and " + SinkSettings.MODE + " is replace.";
        }
        if (error instanceof ValueTooLargeException) {
            return "It is too large for the bucket.";
        }
        return error instanceof InvalidArgumentException || error instanceof BadRecordException
                ? error.getMessage()
                : null;
    }

    private final class Attempts {
        private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        private final long startNanos = System.nanoTime();
        private final Write write;
        private final RetryPolicy retry = new RetryPolicy(retryTimeout, warning -> {})
                .withDelaysMs(FIRST_DELAY_MS, MAX_DELAY_MS)
                .withMaxRetries(retryLimit)
                .timedFromNow();

        Attempts(Write write) {
            this.write = write;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with every outcome.
        void next() {
            if (write.abandoned) {
                outcome.cancel(false);
                return;
            }
            try {
                operations.attempt(write).whenComplete((result, error) -> {
                    if (error == null) {
                        metrics.acknowledged(startNanos);
                        outcome.complete(true);
                    } else {
                        failed(unwrap(error));
                    }
                });
            } catch (RuntimeException e) {
                failed(e);
            }
        }

        private void failed(Throwable error) {
            String refusal = refusal(error);
            if (refusal != null) {
                outcome.completeExceptionally(new BadRecordException(
                        "The document " + write.target + " cannot be stored. " + refusal, error));
            } else if (write.abandoned || !TransientErrors.include(error)) {
                giveUp("", error);
            } else {
                retry.nextDelay(error).ifPresentOrElse(delay -> retryLater(delay, error), () -> {
                    boolean counted = retry.failures() > retryLimit;
                    giveUp(" within " + (counted ? SinkSettings.RETRY_LIMIT : SinkSettings.RETRY_TIMEOUT), error);
                });
            }
        }

        private void retryLater(long delay, Throwable error) {
            metrics.retries.increment();
            if (warnings.tryAcquire()) {
                LOG.warn("Trying to write {} again: {}", write.target, error.toString());
            }
            CompletableFuture.delayedExecutor(delay, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::next);
        }

        private void giveUp(String bound, Throwable error) {
            outcome.completeExceptionally(
                    new ConnectException("Could not write " + write.target + bound + ": " + error, error));
        }
    }
}
