// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static io.couchflow.feed.connect.InitialOffsets.MATCHING;
import static io.couchflow.feed.connect.InitialOffsets.STARTED;
import static io.couchflow.feed.connect.InitialOffsets.STARTING;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.retry.RetryPolicy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.connect.source.SourceRecord;

/** Sends nothing but a heartbeat with the present position of each database that starts from "now". */
final class InitialOffsetsTask implements RecordPoller {
    private final Source source;
    private final SourceRecords records;
    private final Supplier<RetryPolicy> retry;
    private final ExecutorService threads;
    private final Queue<Future<List<SourceRecord>>> heartbeats = new ArrayDeque<>();

    /**
     * Returns once the first database has answered, so that a task with one has its "now" before it is seen to run.
     *
     * @param missing what the connector found no offset for
     */
    InitialOffsetsTask(
            FeedSettings settings,
            Source source,
            Set<String> missing,
            Function<Set<String>, Map<String, Position>> storedPositions,
            Consumer<String> warnings)
            throws InterruptedException {
        this.source = source;
        this.records = new SourceRecords(settings, null, topic -> null);
        this.retry = () -> new RetryPolicy(settings.retryTimeout(), warnings);
        this.threads = Executors.newFixedThreadPool(settings.connections(), TaskThread.daemons("couchflow-start-%d"));
        try {
            begin(missing, storedPositions);
        } catch (RuntimeException | InterruptedException e) {
            threads.shutdownNow();
            throw e;
        }
    }

    private void begin(Set<String> missing, Function<Set<String>, Map<String, Position>> storedPositions)
            throws InterruptedException {
        Set<String> all = result(threads.submit(() -> retry.get().call(source::awaitChanged)));
        Map<String, Position> stored = storedPositions.apply(Sets.union(all, Set.of(MATCHING)));
        Position progress = stored.get(MATCHING);
        // Offsets without that mark are those of a connector that ran under other settings, or an older release.
        boolean firstStart =
                progress == null ? stored.isEmpty() : progress.seq().equals(STARTING.seq());
        Set<String> databases = new HashSet<>(Sets.intersection(all, missing));
        if (missing.contains(MATCHING) && firstStart) {
            databases.addAll(all);
            submit(() -> List.of(records.heartbeat(MATCHING, STARTING)));
        }
        databases.removeAll(stored.keySet());
        databases.forEach(database -> submit(() -> heartbeat(database, missing.contains(database))));
        if (missing.contains(MATCHING)) {
            submit(() -> List.of(records.heartbeat(MATCHING, STARTED)));
        }
        if (!heartbeats.isEmpty()) {
            result(heartbeats.element());
        }
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
        if (heartbeats.isEmpty()) {
            // Nothing is left but to be stopped.
            Thread.sleep(Long.MAX_VALUE);
        }
        List<SourceRecord> batch = new ArrayList<>();
        do {
            batch.addAll(result(heartbeats.remove()));
        } while (!heartbeats.isEmpty() && heartbeats.element().isDone());
        return batch;
    }

    private void submit(Callable<List<SourceRecord>> heartbeat) {
        heartbeats.add(threads.submit(heartbeat));
    }

    /** A database that only matched may have been dropped since. If it returns, it is read whole. */
    private List<SourceRecord> heartbeat(String database, boolean listed) throws InterruptedException {
        try {
            return List.of(records.heartbeat(database, retry.get().call(() -> source.now(database))));
        } catch (ServerException e) {
            if (listed || e.remedy() != ServerException.Remedy.SET_ASIDE) {
                throw e;
            }
            return List.of();
        }
    }

    private static <T> T result(Future<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        source.close();
    }
}
