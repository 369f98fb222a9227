// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.couchdb.ChangesRequests.Page;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.ChangesReader;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.http.HttpReply;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * An unfiltered answer from {@code _changes}, which is cut into pages at rows that have a seq. With a request for each
 * page, the server would idle in between, and each shard would read documents that the page has no room for.
 */
final class ChangesAnswer {
    /** No later page is taken from it. An answer shows the database as it was, and its reader may have gone away. */
    static final Duration LIFE = Duration.ofSeconds(10);

    /** A small page costs the server nothing, and is written before the collector has to move it. */
    private static final long PAGE_BYTES = 2L << 20;

    private final ChangesReader reader;
    private final int limit;
    private final int seqInterval;
    private final long endNanos = System.nanoTime() + LIFE.toNanos();
    private int rows;
    private String reached = "";

    /** Whoever completes it, the timer or the next page's reader, has the answer to itself. */
    private CompletableFuture<Boolean> waiting = CompletableFuture.completedFuture(false);

    ChangesAnswer(HttpReply reply, int limit, int seqInterval) {
        this.reader = new ChangesReader(reply);
        this.limit = limit;
        this.seqInterval = seqInterval;
    }

    /** Working out a seq for each row would cost the server a quarter of its time. */
    static int seqInterval(PageRequest request) {
        return Math.max(1, Math.min(100, request.limit() / 8));
    }

    boolean hasMore() {
        return !waiting.isDone();
    }

    /** Whether it has given as many rows as were asked for. */
    boolean wasFull() {
        return rows >= limit;
    }

    /** Whether {@link #next} now gives this page. If not, the answer is dropped. */
    boolean resume(String since, PageRequest request) {
        boolean fits = since.equals(reached) && seqInterval <= request.limit();
        return waiting.complete(fits) && fits;
    }

    void drop() {
        waiting.complete(false);
    }

    Page next(PageRequest request) {
        boolean keep = false;
        try {
            // A page goes on to the next row that has a seq.
            int enoughRows = limit - rows > request.limit() ? request.limit() - seqInterval + 1 : request.limit();
            ChangeRows page =
                    reader.read(enoughRows, PAGE_BYTES, request.requestLimits().bytes());
            rows += page.rows.size();
            reached = page.lastSeq;
            keep = reader.hasMore();
            return new Page(page.rows, reached, !keep && rows < limit, page.pending);
        } finally {
            if (keep) {
                awaitNextPage();
            } else {
                reader.close();
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // closing throws nothing
    private void awaitNextPage() {
        waiting = new CompletableFuture<>();
        waiting.completeOnTimeout(false, endNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
                .thenAccept(resumed -> {
                    if (!resumed) {
                        reader.close();
                    }
                });
    }
}
