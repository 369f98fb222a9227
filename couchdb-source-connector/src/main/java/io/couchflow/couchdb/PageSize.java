// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.Change;
import java.time.Duration;
import java.util.List;

/** Fits the number of changes in a page to the size of the documents, which is known only afterwards. */
final class PageSize {
    private static final long TARGET_BYTES = 6L << 20;
    private static final long MAX_BYTES = 16L << 20;
    private static final int FIRST_LIMIT = 1000;
    private static final int GROWTH = 4;
    private static final int SHRINK = 8;

    private int limit = FIRST_LIMIT;

    PageRequest next(int most, boolean hold, Duration silence) {
        limit = Math.min(limit, most);
        return new PageRequest(limit, hold, new Allowance(silence, limit == 1 ? Allowance.MAX_BYTES : MAX_BYTES));
    }

    /** Says whether a smaller page is possible. */
    boolean shrink() {
        boolean possible = limit > 1;
        limit = Math.max(1, limit / SHRINK);
        return possible;
    }

    void adaptTo(List<Change> changes) {
        long mean = (long) changes.stream().mapToLong(Change::bytes).average().orElse(1);
        limit = (int) Math.max(1, Math.min((long) limit * GROWTH, TARGET_BYTES / mean));
    }
}
