// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.http;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.SourceException;
import java.time.Duration;
import java.util.List;

/** Fits the number of changes in a page to the size of the documents, which is known only afterwards. */
public final class PageSize {
    private static final long TARGET_BYTES = 6L << 20;
    private static final long MAX_BYTES = 16L << 20;
    private static final int FIRST_LIMIT = 1000;
    private static final int GROWTH = 4;
    private static final int SHRINK = 8;

    private int limit = FIRST_LIMIT;

    /** Reads one page. */
    public interface Reading {
        ChangePage read(PageRequest request) throws InterruptedException;
    }

    /** Reads a page of at most so many changes, and a smaller one if that is too large. */
    public ChangePage read(int most, boolean hold, Duration silence, Reading reading) throws InterruptedException {
        while (true) {
            try {
                ChangePage page = reading.read(next(most, hold, silence));
                adaptTo(page.changes());
                return page;
            } catch (Allowance.Exceeded e) {
                if (!shrink()) {
                    throw SourceException.fatal(String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private PageRequest next(int most, boolean hold, Duration silence) {
        limit = Math.min(limit, most);
        return new PageRequest(limit, hold, new Allowance(silence, limit == 1 ? Allowance.MAX_BYTES : MAX_BYTES));
    }

    /** Says whether a smaller page is possible. */
    private boolean shrink() {
        boolean possible = limit > 1;
        limit = Math.max(1, limit / SHRINK);
        return possible;
    }

    private void adaptTo(List<Change> changes) {
        long mean = (long) changes.stream().mapToLong(Change::bytes).average().orElse(1);
        limit = (int) Math.max(1, Math.min((long) limit * GROWTH, TARGET_BYTES / mean));
    }
}
