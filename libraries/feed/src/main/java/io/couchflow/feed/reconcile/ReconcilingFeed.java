// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static io.couchflow.feed.Reconciliation.DIFFERENCES;
import static io.couchflow.feed.Reconciliation.EVERYTHING;
import static io.couchflow.feed.Reconciliation.GONE;
import static io.couchflow.feed.Reconciliation.MARK;
import static java.util.Objects.requireNonNull;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A database's feed, with the corrections of a {@link ComparisonPass} among its pages. Every position is marked with the
 * {@link PendingWork}, so that a restart takes it up again.
 *
 * <p>With no work it only {@linkplain #follow follows} the source's feed. Otherwise it goes by what is needed:
 *
 * <ul>
 *   <li>{@code GONE}: a pass and the feed take turns.
 *   <li>{@code DIFFERENCES}: the feed pauses for a pass, and goes on from the end of that pass's listing.
 *   <li>{@code EVERYTHING}: the feed {@linkplain #rewrite begins again}. Once it has caught up, {@code GONE} follows.
 * </ul>
 */
final class ReconcilingFeed implements Feed {
    /** How often a feed that has caught up is read during a pass, when it cannot hold a request open. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

    interface Passes {
        ComparisonPass begin(Reconciliation mode, int limit, boolean needsRows);
    }

    private final String database;
    private final Source source;
    private final Listing listing;
    private final Passes passes;
    private final Runnable afterPage;
    private final Consumer<String> warnings;
    private final PassGate gate = new PassGate();

    /** The end of the last page, with its marks. */
    private @Nullable Position given;

    private PendingWork work;
    private boolean resumed;

    /** Null until it is next read, from {@link #given}. */
    private @Nullable Feed feed;

    private boolean feedCaughtUp;
    private long nextPollNanos = System.nanoTime();

    private @Nullable ComparisonPass pass;
    private boolean passHasTurn;

    /** Null unless the pass compares revisions. */
    private Listing.@Nullable Fetcher fetcher;

    /** The outdated documents of the pass's present batch. */
    private @Nullable Feed fetching;

    ReconcilingFeed(
            String database,
            @Nullable Position stored,
            Source source,
            Passes passes,
            Runnable afterPage,
            Consumer<String> warnings) {
        this.database = database;
        this.source = source;
        this.listing = source.listing(database);
        this.passes = passes;
        this.afterPage = afterPage;
        this.warnings = warnings;
        this.given = stored;
        this.work = PendingWork.of(stored);
        if (work.rewriting()) {
            gate.awaitFeed();
        }
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        // A rewrite that was cut short cannot go on in a database that has been replaced since.
        if (!resumed && work.rewriting() && work.needed() == DIFFERENCES && !listing.canResume(position())) {
            work = work.plus(EVERYTHING);
        }
        resumed = true;
        try {
            if (isPassDue() && work.needed() != EVERYTHING) {
                begin(limit);
            }
            if (work.needed() == EVERYTHING) {
                return rewrite(limit);
            }
            ComparisonPass running = pass;
            if (running != null && !isFeedsTurn(running)) {
                passHasTurn = false;
                return correct(running, limit);
            }
            passHasTurn = true;
            return follow(limit, wait && running == null);
        } catch (ServerException e) {
            if (!e.isRetriable()) {
                abandon();
            }
            throw e;
        }
    }

    @Override
    public boolean isMidAnswer() {
        return feed != null && feed.isMidAnswer();
    }

    private boolean isPassDue() {
        return work.needed() != null && pass == null && gate.isOpen();
    }

    private boolean isFeedsTurn(ComparisonPass running) {
        boolean pollIsDue = !feedCaughtUp || System.nanoTime() - nextPollNanos >= 0;
        return running.mode == GONE && !running.isInBatch() && !passHasTurn && pollIsDue;
    }

    /** Beside a pass for {@code GONE} the feed goes on, so it must just have caught up. */
    @Override
    public boolean awaitsTurn(Runnable action) {
        return pass != null && (pass.mode != GONE || (feedCaughtUp && passHasTurn)) && pass.awaitsThread(action);
    }

    private void begin(int limit) throws InterruptedException {
        Reconciliation mode = requireNonNull(work.needed());
        if (mode == DIFFERENCES && !isTrusted(mode)) {
            reopen();
            return;
        }
        fetcher = mode == DIFFERENCES ? listing.fetcher(position()).orElse(null) : null;
        if (mode == DIFFERENCES && fetcher == null) {
            if (!work.rewriting()) {
                work = work.plus(EVERYTHING);
                return;
            }
            mode = GONE;
        }
        work = work.inPass();
        pass = passes.begin(mode, limit, mode == GONE || !work.reloading());
    }

    /** Reads only the first page of a listing. The feed goes on from there, and so also does after a restart. */
    private ChangePage rewrite(int limit) throws InterruptedException {
        abandon();
        ChangePage page = listing.read(true).next(limit, false);
        feed = null;
        work = work.inRewrite(page.to());
        gate.requested();
        gate.endRest();
        if (page.caughtUp()) {
            gate.feedCaughtUp();
        } else {
            gate.awaitFeed();
        }
        return page(page.changes(), page.to(), false, page.pending());
    }

    private ChangePage follow(int limit, boolean wait) throws InterruptedException {
        if (feed == null) {
            feed = source.feed(database, given == null ? null : position());
        }
        ChangePage page = feed.next(limit, wait);
        if (given == null) {
            given = page.from();
        }
        page.to().get(MARK).ifPresent(mode -> {
            work = work.plus(mode);
            gate.requested();
        });
        feedCaughtUp = page.caughtUp();
        if (feedCaughtUp) {
            gate.feedCaughtUp();
        }
        nextPollNanos = System.nanoTime() + POLL_INTERVAL.toNanos();
        boolean caughtUp = feedCaughtUp && pass == null && work.needed() != EVERYTHING && !isPassDue();
        return page(page.changes(), page.to(), caughtUp, page.pending());
    }

    /** Each batch of corrections gives a page of removals, and then the pages of its outdated documents. */
    private ChangePage correct(ComparisonPass running, int limit) throws InterruptedException {
        if (fetching != null) {
            ChangePage fetched = fetching.next(limit, false);
            fetching = fetched.caughtUp() ? null : fetching;
            return pageInPlace(fetched.changes(), 0);
        }
        Corrections batch = running.peek(feedCaughtUp || running.mode != GONE);
        if (batch != null) {
            return remove(running, batch);
        }
        return running.hasEnded() ? end(running) : pageInPlace(List.of(), running.pending());
    }

    /** The server is asked between the feed's pages, so that no tombstone can overtake a document that has come back. */
    private ChangePage remove(ComparisonPass running, Corrections batch) throws InterruptedException {
        List<Change> removals = new ArrayList<>(batch.removals);
        if (!batch.unlisted.isEmpty()) {
            removals.addAll(listing.gone(batch.unlisted));
        }
        if (batch.size() > 0 && !isTrusted(running.mode)) {
            reopen();
            return pageInPlace(List.of(), 0);
        }
        if (batch.unconfirmed && running.mode == GONE) {
            // If the listing's replica was only behind, going on from a listing brings that document back.
            work = work.plus(DIFFERENCES);
        }
        fetching = batch.outdated.isEmpty() ? null : requireNonNull(fetcher).fetch(batch.outdated);
        running.finishBatch();
        return pageInPlace(removals, 0);
    }

    /** A database that was replaced must not empty its copy unless the user said so, since that may be the last one. */
    private boolean isTrusted(Reconciliation mode) throws InterruptedException {
        return (work.reloading() && mode == DIFFERENCES) || listing.canResume(position());
    }

    /** Leaves it to a new feed to find out what has become of the database, and tries again once that has caught up. */
    private void reopen() {
        abandon();
        feed = null;
        gate.awaitFeed();
    }

    /** Stops the pass, whose work is then needed again. */
    private void abandon() {
        if (pass != null) {
            pass.cancel();
            work = work.plus(pass.mode);
        }
        pass = null;
        fetching = null;
    }

    private ChangePage end(ComparisonPass ended) {
        String doubt = ended.doubt();
        PendingWork left = work.afterPass(doubt);
        // First, so that a pass whose result is a failure is run again.
        abandon();
        Position listed = ended.result();
        if (doubt != null) {
            if (!doubt.equals(work.doubt())) {
                warnings.accept("The copy of " + Json.quote(database) + " may differ from the database. " + doubt);
            }
            if (left.needed() == null) {
                gate.awaitRequest();
            }
            left = left.plus(listed == null ? ended.mode : GONE);
        }
        work = left;
        gate.restAfter(ended.elapsed());
        if (listed == null || ended.mode == GONE) {
            return pageInPlace(List.of(), 0);
        }
        // Rows were written as the listing's replicas have them, so only their feed brings what is still to come.
        feed = null;
        return page(List.of(), listed, false, 0);
    }

    private Position position() {
        return Reconciliation.unmarked(requireNonNull(given));
    }

    /** A page that does not move the feed. */
    private ChangePage pageInPlace(List<Change> changes, long pending) {
        return page(changes, position(), false, pending);
    }

    private ChangePage page(List<Change> changes, Position reached, boolean caughtUp, long pending) {
        Position from = requireNonNull(given);
        Position to = (pass == null ? work : work.plus(pass.mode)).mark(reached);
        given = to;
        afterPage.run();
        return new ChangePage(database, from, to, changes, caughtUp, pending);
    }
}
