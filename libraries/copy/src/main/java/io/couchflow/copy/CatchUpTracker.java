// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderListener;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows which of a reader's first databases have yet to catch up. */
final class CatchUpTracker implements ReaderListener {
    private final Set<String> first = new HashSet<>();
    private final Set<String> behind = new HashSet<>();
    private boolean listed;

    synchronized void wrote(ChangePage page) {
        if (page.caughtUp()) {
            behind.remove(page.database());
        }
    }

    synchronized boolean allCaughtUp() {
        return listed && behind.isEmpty();
    }

    synchronized Set<String> databases() {
        return Set.copyOf(first);
    }

    @Override
    public synchronized void following(String database, @Nullable Position start) {
        if (!listed) {
            first.add(database);
            behind.add(database);
        }
    }

    @Override
    public synchronized void watched(@Nullable ServerException failure) {
        listed |= failure == null;
    }

    @Override
    public synchronized void failed(String database, ServerException failure) {
        if (failure.remedy() == ServerException.Remedy.SET_ASIDE) {
            behind.remove(database);
        }
    }
}
