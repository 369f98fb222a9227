// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Hints at every database now and then, for a server that cannot say which of them changed. */
final class PeriodicPoll {
    private final Set<String> databases;
    private final Duration interval;
    private boolean begun;

    PeriodicPoll(List<String> databases, Duration interval) {
        this.databases = Set.copyOf(databases);
        this.interval = interval;
    }

    /** The first comes at once. */
    Set<String> awaitNext() throws InterruptedException {
        if (begun) {
            Thread.sleep(interval.toMillis());
        }
        begun = true;
        return databases;
    }
}
