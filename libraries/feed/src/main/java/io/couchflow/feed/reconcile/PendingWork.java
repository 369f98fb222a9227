// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static io.couchflow.feed.Reconciliation.DOUBT;
import static io.couchflow.feed.Reconciliation.GONE;
import static io.couchflow.feed.Reconciliation.MARK;
import static io.couchflow.feed.Reconciliation.RELOADING;
import static io.couchflow.feed.Reconciliation.REWRITING;

import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import org.jspecify.annotations.Nullable;

/**
 * The reconciling that a database's copy still needs. It is all that survives a restart, as the marks of a position.
 *
 * @param needed what has been asked for, and no running pass covers
 * @param reloading see {@link Reconciliation#RELOADING}
 * @param rewriting see {@link Reconciliation#REWRITING}
 * @param doubt see {@link Reconciliation#DOUBT}
 */
record PendingWork(
        @Nullable Reconciliation needed,
        boolean reloading,
        boolean rewriting,
        @Nullable String doubt) {
    static PendingWork of(@Nullable Position stored) {
        if (stored == null || !stored.has(MARK)) {
            return new PendingWork(null, false, false, null);
        }
        boolean reloading = stored.has(RELOADING);
        return new PendingWork(
                stored.get(MARK).orElseThrow(),
                reloading,
                stored.has(REWRITING),
                reloading ? null : stored.get(DOUBT).orElse(null));
    }

    PendingWork plus(Reconciliation more) {
        return new PendingWork(more.and(needed), reloading, rewriting, doubt);
    }

    /** A pass has taken over what was needed. */
    PendingWork inPass() {
        return new PendingWork(null, reloading, rewriting, doubt);
    }

    /** The feed has begun again. What it cannot bring is removed afterwards. */
    PendingWork inRewrite(Position reached) {
        return new PendingWork(reached.get(MARK).orElse(GONE), reloading, true, doubt);
    }

    /** A pass ends any reload. What was asked for meanwhile is left. */
    PendingWork afterPass(@Nullable String newDoubt) {
        return new PendingWork(needed, false, false, newDoubt);
    }

    Position mark(Position reached) {
        Position to = Reconciliation.unmarked(reached);
        if (needed == null) {
            return to;
        }
        to = to.with(MARK, needed).with(RELOADING, reloading).with(REWRITING, rewriting);
        return doubt == null ? to : to.with(DOUBT, doubt);
    }
}
