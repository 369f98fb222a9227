// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.lag;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Measures a source's databases against their committed offsets. */
public final class SourceLags {
    /** The answer must be back before the worker or its client gives up. */
    private static final Duration BUDGET = Duration.ofSeconds(15);

    private static final int AT_ONCE = 4;
    private static final String START_SERVER =
            "Start that server, or mend the worker's way to it. The connector goes on by itself.";

    /** A client that repeats a request can outlast the budget, and so never report its own timeout. */
    public static final Problem NO_ANSWER = new Problem(
            Health.UNREACHABLE, "The source has not answered for " + BUDGET.toSeconds() + " s.", START_SERVER);

    /** The connector's offsets, as the worker that is asked has them. */
    public interface Offsets {
        /** Empty if that worker runs no part of the connector. */
        Optional<Map<String, Position>> of(Set<String> databases) throws InterruptedException, TimeoutException;
    }

    private final long deadline = System.nanoTime() + BUDGET.toNanos();
    private final Map<String, Lag> lags = new ConcurrentHashMap<>();
    private final Map<String, String> gone = new ConcurrentHashMap<>();
    private @Nullable Map<String, Position> committed;

    private SourceLags() {}

    /** It counts from the given offsets if the worker has none at hand. */
    public static LagResponse measure(Supplier<Source> opener, Map<String, Position> given, Offsets offsets) {
        SourceLags found = new SourceLags();
        try (Source source = opener.get()) {
            Set<String> databases = source.awaitChanged();
            Optional<Map<String, Position>> stored = offsets.of(Sets.union(databases, given.keySet()));
            found.committed = stored.orElse(null);
            return found.measure(source, databases, stored.orElse(given));
        } catch (ServerException e) {
            String remedy = e.isRetriable()
                    ? START_SERVER
                    : "Correct the connector's settings, or its user's rights on that server.";
            return found.response(
                    new Problem(Health.UNREACHABLE, String.valueOf(e.getMessage()), remedy), !e.isRetriable());
        } catch (TimeoutException e) {
            return LagResponse.failed(TopicLags.brokersAway("The worker cannot read its offsets from Kafka."), false);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return LagResponse.unknown("The worker was interrupted.", "");
        }
    }

    private LagResponse measure(Source source, Set<String> databases, Map<String, Position> positions)
            throws InterruptedException {
        List<Callable<Boolean>> jobs = new ArrayList<>();
        databases.forEach(database -> jobs.add(() -> measure(source, database, positions.get(database))));
        // Where the time does not suffice, each look reaches other databases.
        Collections.shuffle(jobs);
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            // One goes first, so that a wrong password is offered once.
            int first = Math.min(1, jobs.size());
            for (List<Callable<Boolean>> batch : List.of(jobs.subList(0, first), jobs.subList(first, jobs.size()))) {
                for (Future<Boolean> job : batch.stream().map(threads::submit).toList()) {
                    job.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                }
            }
            return response(null, false);
        } catch (TimeoutException e) {
            if (lags.isEmpty() && gone.isEmpty()) {
                return response(NO_ANSWER, false);
            }
            String cause = "Only " + lags.size() + " of " + databases.size() + " databases were measured in time.";
            return response(new Problem(Health.UNKNOWN, cause, "Share them among more connectors."), false);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
        }
    }

    private boolean measure(Source source, String database, @Nullable Position position) throws InterruptedException {
        try {
            lags.put(database, source.lag(database, position));
            return true;
        } catch (ServerException e) {
            if (e.remedy() != ServerException.Remedy.SET_ASIDE) {
                throw e;
            }
            gone.put(database, String.valueOf(e.getMessage()));
            return false;
        }
    }

    private LagResponse response(@Nullable Problem problem, boolean refused) {
        return new LagResponse(Map.copyOf(lags), Map.copyOf(gone), committed, problem, refused);
    }
}
