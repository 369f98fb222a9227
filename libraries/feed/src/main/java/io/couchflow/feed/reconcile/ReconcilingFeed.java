// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import static io.couchflow.feed.Reconciliation.DIFFERENCES;
import static io.couchflow.feed.Reconciliation.DOUBT;
import static io.couchflow.feed.Reconciliation.EVERYTHING;
import static io.couchflow.feed.Reconciliation.GONE;
import static io.couchflow.feed.Reconciliation.MARK;
import static io.couchflow.feed.Reconciliation.RELOADING;
import static io.couchflow.feed.Reconciliation.REWRITING;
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
 * work that is left, so that a restart takes it up again.
 */
final class ReconcilingFeed implements Feed {
    /** After a pass, so that a steady purge job costs neither a listing for each purge nor most of the server's time. */
    private static final Duration MIN_REST = Duration.ofSeconds(30);

    private static final int REST_PER_WORK = 3;

    /** How often a feed that has caught up is read during a pass, when it cannot hold a request open. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

    interface Passes {
        ComparisonPass begin(Reconciliation mode, int limit, boolean needsRows);
    }

    private final String database;
    private final Source source;
    private final Listing listing;
    private final Passes passes;
    private final Consumer<String> warnings;

    /** The end of the last page, with its marks. */
    private @Nullable Position given;

    private @Nullable Feed feed;
    private boolean feedCaughtUp;
    private long nextPollNanos = System.nanoTime();

    /** What has been asked for since the present pass began. */
    private @Nullable Reconciliation needed;

    private boolean reloading;
    private boolean rewriting;
    private @Nullable String doubt;

    /** Whether the copy was found unreadable, and nothing has been asked for since. */
    private boolean gaveUp;

    /** Whether the feed must catch up before a pass begins. */
    private boolean feedFirst;

    private boolean passHasTurn;
    private boolean resumed;
    private long restEndNanos = System.nanoTime();
    private long passNanos;
    private @Nullable ComparisonPass pass;
    private @Nullable Corrections corrections;
    private @Nullable Feed fetching;

    ReconcilingFeed(
            String database, @Nullable Position stored, Source source, Passes passes, Consumer<String> warnings) {
        this.database = database;
        this.source = source;
        this.listing = source.listing(database);
        this.passes = passes;
        this.warnings = warnings;
        this.given = stored;
        if (stored != null && stored.has(MARK)) {
            needed = stored.get(MARK).orElseThrow();
            reloading = stored.has(RELOADING);
            rewriting = stored.has(REWRITING);
            doubt = reloading ? null : stored.get(DOUBT).orElse(null);
            feedFirst = rewriting;
        }
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        if (!resumed && rewriting && needed == DIFFERENCES && !listing.canResume(position())) {
            needed = EVERYTHING;
        }
        resumed = true;
        try {
            if (isDue() && needed != EVERYTHING) {
                begin(limit);
            }
            if (needed == EVERYTHING) {
                return rewrite(limit);
            }
            ComparisonPass running = pass;
            boolean pollIsDue = !feedCaughtUp || System.nanoTime() - nextPollNanos >= 0;
            if (running != null && (running.mode != GONE || corrections != null || !pollIsDue || passHasTurn)) {
                passHasTurn = false;
                return step(running, limit);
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

    private boolean isDue() {
        return needed != null && pass == null && !feedFirst && !gaveUp && System.nanoTime() - restEndNanos >= 0;
    }

    private void begin(int limit) throws InterruptedException {
        Reconciliation mode = requireNonNull(needed);
        if (mode == DIFFERENCES && !isTrusted(mode)) {
            reopen();
            return;
        }
        if (mode == DIFFERENCES && !listing.comparesRevisions(position())) {
            mode = rewriting ? GONE : EVERYTHING;
        }
        needed = mode == EVERYTHING ? mode : null;
        if (needed == null) {
            pass = passes.begin(mode, limit, mode == GONE || !reloading);
            passNanos = System.nanoTime();
        }
    }

    /** The feed itself writes every row again, and so goes on after a restart. What it cannot bring is removed afterwards. */
    private ChangePage rewrite(int limit) throws InterruptedException {
        abandon();
        ChangePage page = listing.read(true).next(limit, false);
        feed = null;
        needed = page.to().get(MARK).orElse(GONE);
        rewriting = true;
        feedFirst = !page.caughtUp();
        gaveUp = false;
        restEndNanos = System.nanoTime();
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
            needed = mode.and(needed);
            gaveUp = false;
        });
        feedCaughtUp = page.caughtUp();
        feedFirst &= !feedCaughtUp;
        nextPollNanos = System.nanoTime() + POLL_INTERVAL.toNanos();
        boolean caughtUp = feedCaughtUp && pass == null && needed != EVERYTHING && !isDue();
        return page(page.changes(), page.to(), caughtUp, page.pending());
    }

    /** The server is asked between the feed's pages, so that no tombstone can overtake a document that has come back. */
    private ChangePage step(ComparisonPass running, int limit) throws InterruptedException {
        if (corrections == null) {
            corrections = running.poll(feedCaughtUp || running.mode != GONE);
        }
        Corrections batch = corrections;
        if (batch == null) {
            return running.hasEnded() ? end(running) : page(List.of(), position(), false, running.pending());
        }
        List<Change> changes = new ArrayList<>();
        if (fetching == null) {
            changes.addAll(batch.removals);
            if (!batch.unlisted.isEmpty()) {
                changes.addAll(listing.gone(batch.unlisted));
            }
            if (batch.size() > 0 && !isTrusted(running.mode)) {
                reopen();
                return page(List.of(), position(), false, 0);
            }
            if (batch.unconfirmed && running.mode == GONE) {
                // If the listing's replica was only behind, going on from a listing brings that document back.
                needed = DIFFERENCES.and(needed);
            }
            fetching = batch.outdated.isEmpty() ? null : listing.fetch(batch.outdated);
        } else {
            ChangePage fetched = fetching.next(limit, false);
            changes.addAll(fetched.changes());
            fetching = fetched.caughtUp() ? null : fetching;
        }
        corrections = fetching == null ? null : batch;
        return page(changes, position(), false, 0);
    }

    /** A database that was replaced must not empty its copy unless the user said so, since that may be the last one. */
    private boolean isTrusted(Reconciliation mode) throws InterruptedException {
        return (reloading && mode == DIFFERENCES) || listing.canResume(position());
    }

    /** Leaves it to a new feed to find out what has become of the database, and tries again once that has caught up. */
    private void reopen() {
        abandon();
        feed = null;
        feedFirst = true;
    }

    private void abandon() {
        if (pass != null) {
            pass.cancel();
            needed = pass.mode.and(needed);
        }
        pass = null;
        corrections = null;
        fetching = null;
    }

    private ChangePage end(ComparisonPass ended) {
        Reconciliation later = needed;
        abandon();
        Position listed = ended.result();
        if (ended.doubt() != null && !ended.doubt().equals(doubt)) {
            warnings.accept("The copy of " + Json.quote(database) + " may differ from the database. " + ended.doubt());
        }
        doubt = ended.doubt();
        gaveUp = doubt != null && later == null;
        needed = doubt == null ? later : (listed == null ? ended.mode : GONE).and(later);
        reloading = false;
        rewriting = false;
        long now = System.nanoTime();
        restEndNanos = now + Math.max(MIN_REST.toNanos(), (now - passNanos) * REST_PER_WORK);
        if (listed == null || ended.mode == GONE) {
            return page(List.of(), position(), false, 0);
        }
        // Rows were written as the listing's replicas have them, so only their feed brings what is still to come.
        feed = null;
        return page(List.of(), listed, false, 0);
    }

    private Position position() {
        return Reconciliation.unmarked(requireNonNull(given));
    }

    private ChangePage page(List<Change> changes, Position reached, boolean caughtUp, long pending) {
        Position from = requireNonNull(given);
        Reconciliation left = pass == null ? needed : pass.mode.and(needed);
        Position to = Reconciliation.unmarked(reached);
        if (left != null) {
            to = to.with(MARK, left).with(RELOADING, reloading).with(REWRITING, rewriting);
            to = doubt == null ? to : to.with(DOUBT, doubt);
        }
        given = to;
        return new ChangePage(database, from, to, changes, caughtUp, pending);
    }
}
