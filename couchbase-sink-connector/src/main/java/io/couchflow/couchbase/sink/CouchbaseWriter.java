// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import com.couchbase.client.core.error.DocumentExistsException;
import com.couchbase.client.core.error.DocumentNotFoundException;
import com.couchbase.client.core.error.InvalidArgumentException;
import com.couchbase.client.core.error.ValueTooLargeException;
import io.couchflow.couchbase.connection.Connection;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.SinkMetrics;
import io.couchflow.sink.SinkWrite;
import io.couchflow.sink.SinkWriter;
import io.couchflow.sink.WriteRetries;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sees a write through. It is retried, reported as a bad record, or stops the task. */
final class CouchbaseWriter implements SinkWriter<CouchbaseWrite> {
    private final Connection connection;
    private final Operations operations;
    private final SinkMetrics metrics;
    private final WriteRetries retries;
    private final CouchbaseSinkSettings.Mode mode;
    private final int maxInFlight;

    CouchbaseWriter(CouchbaseSinkSettings settings, SinkMetrics metrics) {
        this.connection = Connection.open(settings.connection());
        this.operations = new Operations(connection, settings, metrics);
        this.metrics = metrics;
        this.retries = new WriteRetries(settings, metrics);
        this.mode = settings.mode();
        this.maxInFlight = settings.maxInFlight();
    }

    static Throwable unwrap(Throwable error) {
        return error instanceof CompletionException && error.getCause() != null ? error.getCause() : error;
    }

    @Override
    public CompletableFuture<?> write(CouchbaseWrite write) {
        Attempts attempts = new Attempts(write);
        attempts.next();
        return attempts.outcome;
    }

    @Override
    public int maxInFlight() {
        return maxInFlight;
    }

    @Override
    public Duration longestAttempt() {
        return connection.longestAttempt();
    }

    @Override
    public void close() {
        connection.close();
    }

    private @Nullable String refusal(Throwable error) {
        if (error instanceof DocumentExistsException) {
            return "Another body has that id, and " + CouchbaseSinkSettings.MODE + " is insert.";
        }
        if (error instanceof DocumentNotFoundException && mode == CouchbaseSinkSettings.Mode.REPLACE) {
            return "It does not exist, and " + CouchbaseSinkSettings.MODE + " is replace.";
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
        private final CouchbaseWrite write;
        private final RetryPolicy retry = retries.newPolicy();

        Attempts(CouchbaseWrite write) {
            this.write = write;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with every outcome.
        void next() {
            if (write.isHeld()) {
                nextIn(SinkWrite.HOLD_MS);
                return;
            }
            if (write.isAbandoned()) {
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
            } else if (write.isAbandoned() || !TransientErrors.include(error)) {
                outcome.completeExceptionally(
                        new ConnectException("Could not write " + write.target + ": " + error, error));
            } else {
                retryLater(error);
            }
        }

        private void nextIn(long delayMs) {
            CompletableFuture.delayedExecutor(delayMs, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::next);
        }

        private void retryLater(Throwable error) {
            try {
                nextIn(retries.delayAfter(error, retry, write.target));
            } catch (ConnectException usedUp) {
                outcome.completeExceptionally(usedUp);
            }
        }
    }
}
