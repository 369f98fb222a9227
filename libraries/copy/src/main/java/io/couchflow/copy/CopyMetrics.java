// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.ServerException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderListener;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.connect.DatabaseMetrics;
import io.couchflow.feed.health.ConnectorSample;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.tables.flatten.FlattenMetrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a run has seen of its source and its target, in the terms of the plugins' metrics. It outlives the run's readers
 * and connections, and makes no request of its own. Any thread may ask.
 */
public final class CopyMetrics implements ReaderListener {
    /** A request that waits for changes is answered within 10 s. */
    private static final double MAX_SILENCE_SECONDS = 45;

    /** With more databases than connections, an idle one is read only every five minutes. */
    private static final double MAX_PARKED_SECONDS = 600;

    private static final double IDLE_SECONDS = 5;

    private static final String MEND_SOURCE = "Start that server, or mend the way to it. The copy goes on by itself.";
    private static final Problem SILENT =
            new Problem(Health.UNREACHABLE, "The source has stopped answering.", MEND_SOURCE);

    private static final Problem UNREAD =
            new Problem(Health.UNKNOWN, "It is not being read while the copy waits for its target.", "");

    private final int connections;
    private final LongSupplier nanos;

    /** Also those of dropped databases, whose last pages may still be queued. */
    private final Map<String, DatabaseMetrics> known = new HashMap<>();

    private final Map<String, DatabaseMetrics> followed = new TreeMap<>();
    private final Map<String, ServerException> failures = new HashMap<>();
    private boolean listed;
    private @Nullable ServerException watchFailure;
    private @Nullable TargetException outage;
    private @Nullable FlattenMetrics rows;
    private long freeNanos;

    CopyMetrics(int connections, LongSupplier nanos) {
        this.connections = connections;
        this.nanos = nanos;
        this.freeNanos = nanos.getAsLong();
    }

    @Override
    public synchronized void watched(@Nullable ServerException failure) {
        listed |= failure == null;
        watchFailure = failure;
    }

    @Override
    public synchronized void following(String database, @Nullable Position start) {
        followed.put(
                database,
                known.computeIfAbsent(
                        database, name -> new DatabaseMetrics(requireNonNullElse(start, Position.of("0")), nanos)));
    }

    @Override
    public synchronized void dropped(String database) {
        followed.remove(database);
        failures.remove(database);
    }

    @Override
    public synchronized void read(ChangePage page) {
        requireNonNull(known.get(page.database())).read(page);
        failures.remove(page.database());
    }

    @Override
    public synchronized void failed(String database, ServerException failure) {
        requireNonNull(known.get(database)).failed(failure.remedy());
        failures.put(database, failure);
    }

    /** An empty page does not show that the target is back, unless nothing else is waiting for it. */
    synchronized void wrote(ChangePage page, @Nullable FlattenMetrics made) {
        requireNonNull(known.get(page.database()))
                .handedOver(page, page.changes().size());
        rows = made;
        if (outage != null
                && (!page.changes().isEmpty() || followed.values().stream().allMatch(one -> pending(one) == 0))) {
            outage = null;
        }
    }

    /** The writer is ready for another page. */
    synchronized void polling() {
        if (outage == null) {
            freeNanos = nanos.getAsLong();
        }
    }

    /** Call it once the reader is closed. The next one reads its pages again. */
    synchronized void targetFailed(TargetException failure) {
        outage = failure;
        // Nothing would show that these have passed.
        watchFailure = null;
        failures.clear();
        known.values().forEach(DatabaseMetrics::discardQueue);
    }

    /** A group's metrics by database, or under an empty name if they are about none. */
    public synchronized Map<String, Function<Metric, Object>> of(MetricGroup group) {
        Map<String, Function<Metric, Object>> values = new TreeMap<>();
        if (group == MetricGroup.SOURCE) {
            followed.forEach((database, metrics) -> values.put(database, metrics::value));
        } else if (group == MetricGroup.SOURCE_TASK) {
            values.put("", this::taskValue);
        } else if (group == MetricGroup.FLATTEN && rows != null) {
            values.put("", rows::value);
        }
        return values;
    }

    /** How long the target has kept the run from taking another page. */
    public synchronized double secondsSincePoll() {
        return (nanos.getAsLong() - freeNanos) / 1e9;
    }

    /** What stands in the way of all databases. */
    synchronized List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        if (outage != null) {
            problems.add(new Problem(
                    Health.STALLED,
                    String.valueOf(outage.getMessage()),
                    "Mend that in the target. The copy goes on by itself."));
        }
        if (watchFailure != null) {
            problems.add(problem(watchFailure));
        } else if (!listed) {
            problems.add(new Problem(Health.UNKNOWN, "The copy is starting.", ""));
        }
        return problems;
    }

    synchronized List<ConnectorSample.Part> parts() {
        return followed.keySet().stream().map(this::part).toList();
    }

    private ConnectorSample.Part part(String database) {
        DatabaseMetrics metrics = requireNonNull(followed.get(database));
        Position written = metrics.position();
        ServerException failure = failures.get(database);
        Lag lag = looksOnlyForPurges(metrics) ? Lag.exactly(0) : metrics.lag();
        Problem unheard = lag != null && lag.count() == 0 ? whyUnheard(metrics) : null;
        Problem problem =
                failure != null ? problem(failure) : unheard != null ? unheard : Problem.ofMarks(written, lag);
        return new ConnectorSample.Part(
                database, written.seq(), written.number(), unheard != null ? null : lag, problem);
    }

    /** Why a change to an idle database would go unnoticed, if it would. */
    private @Nullable Problem whyUnheard(DatabaseMetrics metrics) {
        if (outage != null) {
            return UNREAD;
        }
        if (watchFailure != null) {
            return problem(watchFailure);
        }
        double maxSilence = followed.size() < connections ? MAX_SILENCE_SECONDS : MAX_PARKED_SECONDS;
        if ((Double) metrics.value(Metric.SECONDS_SINCE_CONTACT) <= maxSilence) {
            return null;
        }
        return secondsSincePoll() < IDLE_SECONDS ? SILENT : UNREAD;
    }

    /** No page counts as caught up meanwhile, but the feed goes on, and would have brought any change. */
    private boolean looksOnlyForPurges(DatabaseMetrics metrics) {
        return metrics.position().get(Reconciliation.MARK).equals(Optional.of(Reconciliation.GONE))
                && metrics.lag() != null
                && (Double) metrics.value(Metric.SECONDS_SINCE_CHANGE) > IDLE_SECONDS
                && secondsSincePoll() < IDLE_SECONDS;
    }

    private static Problem problem(ServerException failure) {
        String remedy = failure.remedy() == ServerException.Remedy.SET_ASIDE
                ? "Restore it, or start the copy without it. A new database of that name needs a reload."
                : MEND_SOURCE;
        return new Problem(Health.UNREACHABLE, String.valueOf(failure.getMessage()), remedy);
    }

    private synchronized Object taskValue(Metric metric) {
        return switch (metric) {
            case DATABASES -> followed.size();
            case WATCH_CONNECTED -> listed && watchFailure == null ? 1 : 0;
            default -> throw new IllegalArgumentException(metric.name());
        };
    }

    private static long pending(DatabaseMetrics database) {
        return (Long) database.value(Metric.CHANGES_PENDING);
    }
}
