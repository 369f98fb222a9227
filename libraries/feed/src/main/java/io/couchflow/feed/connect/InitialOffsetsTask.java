// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static io.couchflow.feed.connect.InitialOffsets.MATCHING;
import static io.couchflow.feed.connect.InitialOffsets.STARTED;
import static io.couchflow.feed.connect.InitialOffsets.STARTING;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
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
import org.apache.kafka.connect.source.SourceRecord;

/** Sends nothing but a heartbeat with the present position of each database that starts from "now". */
final class InitialOffsetsTask implements RecordPoller {
    private final Source source;
    private final SourceRecords records;
    private final Duration retryTimeout;
    private final Consumer<String> warnings;
    private final ExecutorService threads;
    private final Queue<Future<List<SourceRecord>>> heartbeats = new ArrayDeque<>();

    InitialOffsetsTask(FeedSettings settings, Source source, Consumer<String> warnings) {
        this.source = source;
        this.records = new SourceRecords(settings, null);
        this.retryTimeout = settings.retryTimeout();
        this.warnings = warnings;
        this.threads = Executors.newFixedThreadPool(
                settings.connections(),
                new ThreadFactoryBuilder()
                        .setNameFormat("couchflow-start-%d")
                        .setDaemon(true)
                        .build());
    }

    /**
     * Returns once the first database has answered, so that a task with one has its "now" before it is seen to run.
     *
     * @param missing what the connector found no offset for
     */
    void begin(Set<String> missing, Function<Set<String>, Map<String, Position>> storedPositions)
            throws InterruptedException {
        Set<String> all = result(threads.submit(() -> retrying(source::awaitChanged)));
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
            return List.of(records.heartbeat(database, retrying(() -> source.now(database))));
        } catch (ServerException e) {
            if (listed || e.remedy() != ServerException.Remedy.SET_ASIDE) {
                throw e;
            }
            return List.of();
        }
    }

    private <T> T retrying(RetryPolicy.Call<T> request) throws InterruptedException {
        return new RetryPolicy(retryTimeout, warnings).call(request);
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
