// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.errors.ServerException;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source's databases ahead of their consumer, on a bounded number of threads.
 *
 * <p>While there is a thread to spare, a feed that has caught up long-polls. With more databases than that
 * it is parked until the source reports that it may have changed.
 */
public final class FeedReader implements AutoCloseable {
    private static final long QUEUE_BYTES = 16L << 20;
    /** The source may miss a change, so a parked feed is read at least this often. */
    private static final long PARKED_MS = 300_000;

    /** A view's engine writes what a map function emits by recursion, and overflows the usual stack at 2,000 levels. */
    private static final long STACK_BYTES = 16L << 20;

    /** How often a missing database is looked for, and one that waits to be reconciled is asked. */
    private static final long GONE_MS = 10_000;
    /** Keeps a server or proxy that does not hold requests open from being asked in a tight loop. */
    private static final long MIN_POLL_INTERVAL_MS = 250;
    /** For a thread that an interrupt does not reach. A worker gives a task five seconds to stop. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(4);

    private final Source source;
    private final Function<Set<String>, Map<String, Position>> storedPositions;
    private final ReaderSettings settings;
    private final Consumer<String> warnings;
    private final List<ReaderListener> listeners;
    private final PageQueue queue = new PageQueue(QUEUE_BYTES);
    private final Map<String, Follower> followers = new ConcurrentHashMap<>();
    /** Where the feeds of dropped databases ended. A stored position may be older, and hide that one was recreated. */
    private final Map<String, Position> ended = new HashMap<>();

    private final ScheduledThreadPoolExecutor threads;

    /** Starts reading. The reader owns the source, and closes it. */
    public FeedReader(
            Source source,
            Function<Set<String>, Map<String, Position>> storedPositions,
            ReaderSettings settings,
            Consumer<String> warnings,
            ReaderListener... listeners) {

        this.listeners = List.of(listeners);
        this.source = source;
        this.storedPositions = storedPositions;
        this.settings = settings;
        this.warnings = warnings;
        // One more than the feeds use, for Source.awaitChanged.
        this.threads = new ScheduledThreadPoolExecutor(
                settings.connections() + 1, threads("couchflow-feed-%d"), new ThreadPoolExecutor.DiscardPolicy());
        threads.setRemoveOnCancelPolicy(true);
        schedule(this::watch, 0);
    }

    /**
     * The next page, or null if there is none in time. Each database's pages come in order.
     *
     * @throws ServerException once the pages before a failure that is not retried have been handed out
     */
    public @Nullable ChangePage poll(Duration timeout) throws InterruptedException {
        return queue.poll(timeout);
    }

    /** Waits for its threads, so that the caller can go on to close what they call back into. */
    @Override
    public void close() {
        threads.shutdownNow();
        source.close();
        boolean unused = Uninterruptibles.awaitTerminationUninterruptibly(threads, CLOSE_TIMEOUT);
    }

    /** Makes threads on which a feed can be read. */
    public static ThreadFactory threads(String nameFormat) {
        return new ThreadFactoryBuilder()
                .setNameFormat(nameFormat)
                .setDaemon(true)
                .setThreadFactory(work -> new Thread(null, work, "", STACK_BYTES))
                .build();
    }

    private void watch() throws InterruptedException {
        RetryPolicy retry = new RetryPolicy(settings.retryTimeout(), warnings);
        while (!threads.isShutdown()) {
            try {
                follow(source.awaitChanged());
                retry.succeeded();
                listeners.forEach(listener -> listener.watched(null));
            } catch (ServerException e) {
                requireOpen();
                listeners.forEach(listener -> listener.watched(e));
                Thread.sleep(retry.delayAfter(e));
            }
        }
    }

    private synchronized void follow(Set<String> databases) {
        Set<String> found = new HashSet<>(databases);
        found.removeIf(followers::containsKey);
        Map<String, Position> stored = found.isEmpty() ? Map.of() : storedPositions.apply(found);
        for (String name : found) {
            Position last = ended.remove(name);
            Position start = last != null ? last : stored.get(name);
            followers.put(name, new Follower(name, start));
            listeners.forEach(listener -> listener.following(name, start));
        }
        databases.forEach(name -> requireNonNull(followers.get(name)).wake());
    }

    /** Returns false if the source still expects the database to be looked for. */
    private synchronized boolean unfollow(String database, @Nullable Position reached) {
        if (!source.hasForgotten(database)) {
            return false;
        }
        followers.remove(database);
        listeners.forEach(listener -> listener.dropped(database));
        if (reached != null) {
            ended.put(database, reached);
        }
        if (followers.size() < settings.connections()) {
            // With so few feeds the source stops reporting changes, so they must long-poll again.
            followers.values().forEach(Follower::wake);
        }
        return true;
    }

    /** A request that {@link #close} cancelled is no failure to report. */
    private void requireOpen() throws InterruptedException {
        if (threads.isShutdown()) {
            throw new InterruptedException();
        }
    }

    private interface Step {
        void run() throws InterruptedException;
    }

    @CanIgnoreReturnValue
    private Future<?> schedule(Step step, long delayMs) {
        return threads.schedule(
                () -> {
                    try {
                        step.run();
                    } catch (InterruptedException closed) {
                        Thread.currentThread().interrupt();
                    } catch (RuntimeException | Error e) {
                        queue.fail(e);
                        threads.shutdownNow();
                    }
                },
                delayMs,
                TimeUnit.MILLISECONDS);
    }

    /** Reads one answer and then queues itself again, so that a long load does not hold up the other databases. */
    private final class Follower {
        private final String database;
        private final Feed feed;
        private final RetryPolicy retry = new RetryPolicy(settings.retryTimeout(), warnings);
        private @Nullable Position reached;
        private boolean caughtUp;
        private boolean gone;

        private boolean parked = true;
        private boolean mayHaveChanged;
        private @Nullable Future<?> wakeUp;

        Follower(String database, @Nullable Position start) {
            this.database = database;
            this.feed = source.feed(database, start);
            this.reached = start;
        }

        synchronized void wake() {
            mayHaveChanged = true;
            if (parked) {
                parked = false;
                if (wakeUp != null) {
                    wakeUp.cancel(false);
                }
                schedule(this::read, 0);
            }
        }

        private synchronized void park(long maxMs) {
            parked = true;
            if (mayHaveChanged) {
                wake();
            } else {
                wakeUp = schedule(this::wake, ThreadLocalRandom.current().nextLong(maxMs / 2, maxMs));
            }
        }

        private void read() throws InterruptedException {
            synchronized (this) {
                mayHaveChanged &= feed.isMidAnswer();
            }
            boolean mayWait = followers.size() < settings.connections();
            boolean wait = caughtUp && mayWait;
            long start = System.nanoTime();
            ChangePage page;
            do {
                try {
                    page = feed.next(settings.pageLimit().getAsInt(), caughtUp && mayWait);
                } catch (ServerException e) {
                    failed(e, mayWait);
                    return;
                }
                handOver(page);
            } while (!isEmpty(page) && feed.isMidAnswer());
            if (caughtUp && !mayWait) {
                park(Reconciliation.isUnderWay(page.to()) ? GONE_MS : PARKED_MS);
            } else if (!mayWait && feed.awaitsTurn(this::wake)) {
                park(PARKED_MS);
            } else {
                boolean idle = (wait || !caughtUp) && isEmpty(page);
                schedule(this::read, idle ? MIN_POLL_INTERVAL_MS - (System.nanoTime() - start) / 1_000_000 : 0);
            }
        }

        private static boolean isEmpty(ChangePage page) {
            return page.changes().isEmpty() && page.to().equals(page.from());
        }

        private void handOver(ChangePage page) throws InterruptedException {
            retry.succeeded();
            gone = false;
            reached = page.to();
            caughtUp = page.caughtUp();
            listeners.forEach(listener -> listener.read(page));
            queue.put(page);
        }

        private void failed(ServerException failure, boolean mayWait) throws InterruptedException {
            caughtUp = false;
            requireOpen();
            listeners.forEach(listener -> listener.failed(database, failure));
            if (failure.remedy() != ServerException.Remedy.SET_ASIDE) {
                schedule(this::read, retry.delayAfter(failure));
                return;
            }
            retry.succeeded();
            if (!gone) {
                warnings.accept(failure.getMessage() + " The other databases go on.");
            }
            gone = true;
            if (!unfollow(database, reached)) {
                park(mayWait ? GONE_MS : PARKED_MS);
            }
        }
    }
}
