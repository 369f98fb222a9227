// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.sink.SinkMetrics;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How far one write has come. One thread has it at a time. */
final class WriteProgress {
    final CouchDbWrite write;
    final long startNanos = System.nanoTime();
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    /** Whether a request has carried a revision of it, whatever came of that. */
    boolean sent;
    /** Whether some replica has not had the revision that it was to follow. */
    boolean conflicted;
    /** Whether the server has once refused it to this user. */
    boolean denied;

    private final SinkMetrics metrics;

    WriteProgress(CouchDbWrite write, SinkMetrics metrics) {
        this.write = write;
        this.metrics = metrics;
    }

    String id() {
        return write.target.id();
    }

    /** It also ends a write whose partition has left the task. */
    boolean isOver() {
        if (write.isAbandoned()) {
            outcome.cancel(false);
        }
        return outcome.isDone();
    }

    void acknowledge() {
        metrics.acknowledged(startNanos);
        outcome.complete(true);
    }

    void acknowledgeUnchanged() {
        metrics.unchanged.increment();
        acknowledge();
    }

    void refuse(@Nullable String reason) {
        outcome.completeExceptionally(CouchDbWrite.refusal(write.target, reason));
    }
}
