// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import com.google.common.collect.Comparators;
import java.time.Duration;

/** Holds back a database's next pass, for any of three reasons. */
final class PassGate {
    /** After a pass, so that a steady purge job costs neither a listing for each purge nor most of the server's time. */
    private static final Duration MIN_REST = Duration.ofSeconds(30);

    private static final int REST_PER_WORK = 3;

    private long restEndNanos = System.nanoTime();
    private boolean awaitsFeed;
    private boolean awaitsRequest;

    boolean isOpen() {
        return !awaitsFeed && !awaitsRequest && System.nanoTime() - restEndNanos >= 0;
    }

    void restAfter(Duration pass) {
        restEndNanos = System.nanoTime()
                + Comparators.max(MIN_REST, pass.multipliedBy(REST_PER_WORK)).toNanos();
    }

    void endRest() {
        restEndNanos = System.nanoTime();
    }

    /** Until the feed has caught up. */
    void awaitFeed() {
        awaitsFeed = true;
    }

    void feedCaughtUp() {
        awaitsFeed = false;
    }

    /** Until a pass is asked for anew, since a copy that could not be read would only fail again. */
    void awaitRequest() {
        awaitsRequest = true;
    }

    void requested() {
        awaitsRequest = false;
    }
}
