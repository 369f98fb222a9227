// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import com.google.common.util.concurrent.AtomicLongMap;
import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.FeedReader;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source whose feeds also make the copy equal to the database, whenever a position asks for a {@link Reconciliation}. */
public final class ReconcilingSource implements Source {
    /** Each holds some megabytes, and keeps the server busy. The other databases wait their turn. */
    private static final int PASSES_AT_ONCE = 2;

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

    private final Source source;
    private final CopyContents copy;
    private final Duration retryTimeout;
    private final Consumer<String> warnings;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(PASSES_AT_ONCE, FeedReader.threads("couchflow-reconcile-%d"));
    private final AtomicLongMap<String> pagesGiven = AtomicLongMap.create();
    private final AtomicLongMap<String> pagesWritten = AtomicLongMap.create();

    /** It owns the source, and closes it. */
    public ReconcilingSource(Source source, CopyContents copy, Duration retryTimeout, Consumer<String> warnings) {
        this.source = source;
        this.copy = copy;
        this.retryTimeout = retryTimeout;
        this.warnings = warnings;
    }

    /** To be called for every page, once the copy has it. */
    public synchronized void written(ChangePage page) {
        pagesWritten.incrementAndGet(page.database());
        notifyAll();
    }

    private synchronized void awaitWritten(String database, long pages) throws InterruptedException {
        while (pagesWritten.get(database) < pages) {
            wait();
        }
    }

    @Override
    public Feed feed(String database, @Nullable Position stored) {
        return new ReconcilingFeed(
                database,
                stored,
                source,
                (mode, limit, needsRows) -> compare(database, mode, limit, needsRows),
                () -> pagesGiven.incrementAndGet(database),
                warnings);
    }

    private ComparisonPass compare(String database, Reconciliation mode, int limit, boolean needsRows) {
        Listing listing = source.listing(database);
        Feed feed = listing.read(mode != Reconciliation.GONE && listing.selectsByBody());
        long earlierPages = pagesGiven.get(database);
        return new ComparisonPass(
                mode,
                pages -> feed.drain(limit, new RetryPolicy(retryTimeout, warnings), pages),
                change -> copy.observe(database, change),
                rows -> {
                    awaitWritten(database, earlierPages);
                    copy.read(database, row -> {
                        if (row.isRow() || listing.keepsTombstones()) {
                            rows.accept(row);
                        }
                    });
                },
                needsRows,
                threads);
    }

    @Override
    public Set<String> awaitChanged() throws InterruptedException {
        return source.awaitChanged();
    }

    @Override
    public boolean hasForgotten(String database) {
        return source.hasForgotten(database);
    }

    @Override
    public Lag lag(String database, @Nullable Position stored) throws InterruptedException {
        return source.lag(database, stored);
    }

    @Override
    public Position now(String database) throws InterruptedException {
        return source.now(database);
    }

    @Override
    public Listing listing(String database) {
        return source.listing(database);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        source.close();
        boolean unused = Uninterruptibles.awaitTerminationUninterruptibly(threads, CLOSE_TIMEOUT);
    }
}
