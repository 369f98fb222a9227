// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.http.RequestLimits;
import java.time.Duration;
import java.util.function.ToLongFunction;

/** Fits the number of changes in a page to the size of the documents and the server's speed. */
public final class PageSize {
    private static final long TARGET_BYTES = 6L << 20;
    private static final long MAX_BYTES = 16L << 20;
    private static final int FIRST_LIMIT = 1000;
    private static final int GROWTH = 4;
    private static final int SHRINK = 8;

    /** A request that fails after this long may have asked for too much. One that fails at once has another cause. */
    private static final Duration SLOW = Duration.ofSeconds(1);

    private static final int MAX_TIMEOUT_FACTOR = 512;

    private int limit = FIRST_LIMIT;
    private int answerLimit = Integer.MAX_VALUE;

    /** A server sends nothing while it reads a large document, or scans for the first row that passes a filter. */
    private int timeoutFactor = 1;

    /** Reads one page. */
    public interface Reading<T> {
        T read(PageRequest request) throws InterruptedException;
    }

    /** Fits the next page to changes of this size. */
    public void expect(long meanBytes) {
        limit = (int) Math.max(1, Math.min(limit, TARGET_BYTES / Math.max(1, meanBytes)));
    }

    /** Reads a page of at most so many changes, and a smaller one if that is too large. */
    public ChangePage read(int max, boolean longPoll, Duration timeout, Reading<ChangePage> reading)
            throws InterruptedException {
        return read(
                max,
                longPoll,
                timeout,
                reading,
                page -> Change.bytesOf(page.changes())
                        / Math.max(1, page.changes().size()));
    }

    /** The same, for a reader whose pages differ in size from what the server sent. */
    public <T> T read(int max, boolean longPoll, Duration timeout, Reading<T> reading, ToLongFunction<T> meanBytes)
            throws InterruptedException {
        while (true) {
            limit = Math.min(limit, max);
            answerLimit = Math.min(answerLimit, max);
            Duration silence = timeout.multipliedBy(timeoutFactor);
            long start = System.nanoTime();
            try {
                T page = reading.read(new PageRequest(
                        limit,
                        answerLimit,
                        longPoll,
                        new RequestLimits(silence, limit == 1 ? RequestLimits.MAX_BYTES : MAX_BYTES)));
                limit *= GROWTH;
                answerLimit *= GROWTH;
                expect(meanBytes.applyAsLong(page));
                if (since(start).compareTo(silence.dividedBy(2)) < 0) {
                    timeoutFactor = Math.max(1, timeoutFactor / 2);
                }
                return page;
            } catch (RequestLimits.Exceeded e) {
                if (limit == 1) {
                    throw ServerException.fatal(String.valueOf(e.getMessage()));
                }
                limit = Math.max(1, limit / SHRINK);
            } catch (ServerException e) {
                failedAfter(since(start), silence);
                throw e;
            }
        }
    }

    /** Straight to one change, since each step down would cost another timeout. */
    private void failedAfter(Duration time, Duration silence) {
        boolean timedOut = time.compareTo(silence) >= 0;
        if (timedOut || time.compareTo(SLOW) >= 0) {
            limit = answerLimit = 1;
        }
        if (timedOut) {
            timeoutFactor = Math.min(MAX_TIMEOUT_FACTOR, timeoutFactor * 2);
        }
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
