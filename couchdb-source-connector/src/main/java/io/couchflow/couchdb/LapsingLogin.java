// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.SourceException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A login that trades a secret for a proof that lapses. It never offers a refused secret twice. */
abstract class LapsingLogin implements Login {
    private @Nullable Proof proof;
    private Instant renewAt = Instant.MAX;
    private @Nullable SourceException refusal;

    /** Asks the server for a proof, and hands it to {@link #keep}. */
    abstract void logIn() throws InterruptedException;

    final synchronized void keep(Proof fresh, Instant until) {
        proof = fresh;
        renewAt = until;
    }

    @Override
    public final synchronized @Nullable Proof proof() throws InterruptedException {
        if (refusal != null) {
            throw refusal;
        }
        try {
            if (proof == null || Instant.now().isAfter(renewAt)) {
                logIn();
            }
            return proof;
        } catch (SourceException e) {
            // CouchDB locks a user out after five failures.
            refusal = e.remedy() == SourceException.Remedy.STOP ? e : null;
            throw e;
        }
    }

    @Override
    public final synchronized boolean renew(Proof refused) {
        if (refused.equals(proof)) {
            proof = null;
        }
        return true;
    }
}
