// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A task's connection to the server that it writes to. */
public interface SinkWriter<W extends SinkWrite> extends AutoCloseable {
    /**
     * Starts a write, and retries it while that may help. It must not block. The future fails with a
     * {@link BadRecordException} for a refused record, and any other failure stops the task.
     */
    CompletableFuture<?> write(W write);

    /** How many writes it takes at once. */
    int maxInFlight();

    /** For how long a write that has been sent may still reach the server. */
    Duration longestAttempt();

    @Override
    void close();
}
