// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.ServerException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderListener;
import io.couchflow.feed.connect.DatabaseMetrics;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.tables.flatten.FlattenMetrics;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a run has seen of its source and its target, in the terms of the plugins' metrics. It outlives the run's readers
 * and connections, and makes no request of its own. Any thread may ask.
 */
public final class CopyMetrics implements ReaderListener {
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

    CopyMetrics(LongSupplier nanos) {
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
