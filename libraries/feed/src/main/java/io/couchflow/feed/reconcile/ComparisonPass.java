// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of a database's listing with its copy. It runs in the background, and hands over corrections only as
 * fast as they are taken.
 */
final class ComparisonPass {
    private static final int IDS_PER_BATCH = 1000;

    /** No longer than a reader leaves between two empty pages anyway. */
    private static final Duration WAIT = Duration.ofMillis(250);

    final Reconciliation mode;
    private final BlockingQueue<Optional<Corrections>> batches = new ArrayBlockingQueue<>(1);
    private final Future<?> work;
    private final Function<Change, Observation> observe;
    private final Stopwatch age = Stopwatch.createStarted();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private Corrections batch;
    private volatile boolean anyRow;
    private volatile @Nullable ChangePage listed;
    private volatile @Nullable String doubt;
    private volatile @Nullable Throwable failure;
    private @Nullable Corrections taken;
    private boolean ended;

    /** Reads a listing to its end, from where the last call stopped. */
    interface Reading {
        void read(Consumer<ChangePage> pages) throws InterruptedException;
    }

    /** @param needsRows whether to give up if none of the copy's rows can be read, rather than take all for missing */
    ComparisonPass(
            Reconciliation mode,
            Reading listing,
            Function<Change, Observation> observe,
            ObservationStore.Side copy,
            boolean needsRows,
            ExecutorService threads) {
        this.mode = mode;
        this.observe = observe;
        this.batch = new Corrections(mode, observe);
        this.work = threads.submit(() -> {
            started.complete(true);
            try (ObservationStore seen = new ObservationStore()) {
                seen.addAll(rows -> read(copy, needsRows, rows), documents -> list(listing, documents));
                if (mode == Reconciliation.GONE) {
                    // The feed may have written rows since the listing ended.
                    list(listing, seen::add);
                }
                seen.forEach(this::correct);
                // A pass that has nothing to hand over need not keep its thread until the feed next asks.
                if (batch.size() > 0) {
                    batches.put(Optional.of(batch));
                }
            } catch (UnreadableCopyException e) {
                listed = null;
            } catch (RuntimeException | Error e) {
                failure = e;
            }
            batches.put(Optional.empty());
            return true;
        });
    }

    private void list(Reading listing, Consumer<Observation> documents) throws InterruptedException {
        listing.read(page -> {
            page.changes().forEach(change -> documents.accept(observe.apply(change)));
            listed = page.with(List.of());
        });
    }

    private void read(ObservationStore.Side copy, boolean needsRows, Consumer<Observation> rows)
            throws InterruptedException {
        try {
            copy.read(rows.andThen(row -> anyRow = true));
        } catch (UnreadableCopyException e) {
            doubt = e.getMessage();
            if (needsRows && !anyRow) {
                throw e;
            }
        }
    }

    private void correct(DocumentComparison document) throws InterruptedException {
        batch.add(document);
        if (batch.size() >= IDS_PER_BATCH) {
            batches.put(Optional.of(batch));
            batch = new Corrections(mode, observe);
        }
    }

    /**
     * The next corrections, or null if none are ready. They are given again until {@link #finishBatch}, so that a failed
     * request loses none. Only a pass that has a thread is waited for.
     */
    @Nullable
    Corrections peek(boolean wait) throws InterruptedException {
        if (taken != null) {
            return taken;
        }
        Optional<Corrections> next =
                batches.poll(wait && started.isDone() ? WAIT.toMillis() : 0, TimeUnit.MILLISECONDS);
        if (next == null) {
            return null;
        }
        ended = next.isEmpty();
        taken = next.orElse(null);
        return taken;
    }

    /** Whether it has yet to get a thread. If so, it runs the action when it does. */
    boolean awaitsThread(Runnable action) {
        if (started.isDone()) {
            return false;
        }
        CompletableFuture<Void> unused = started.thenRun(action);
        return true;
    }

    boolean isInBatch() {
        return taken != null;
    }

    void finishBatch() {
        taken = null;
    }

    Duration elapsed() {
        return age.elapsed();
    }

    /** Whether all corrections have been taken. */
    boolean hasEnded() {
        return ended;
    }

    /** The position at the end of the listing, or null if the pass gave up. Throws what ended it, if it failed. */
    @Nullable
    Position result() {
        Throwable cause = failure;
        if (cause != null) {
            Throwables.throwIfUnchecked(cause);
        }
        ChangePage last = listed;
        return last == null ? null : last.to();
    }

    /** How many changes the listing has yet to read. */
    long pending() {
        ChangePage last = listed;
        return last == null ? 0 : last.pending();
    }

    /** Why not all of the copy could be read, or null. */
    @Nullable
    String doubt() {
        return doubt;
    }

    void cancel() {
        work.cancel(true);
    }
}
