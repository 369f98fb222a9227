// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderListener;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The metrics of a source task and of its databases. They change once a page, never once a record. */
final class SourceMetrics implements ReaderListener, AutoCloseable {
    private final TaskMetrics published;
    private final Map<String, DatabaseMetrics> databases = new ConcurrentHashMap<>();
    private final Map<String, TaskMetrics.Publication> followed = new ConcurrentHashMap<>();
    private volatile boolean watchAnswers;

    SourceMetrics(TaskMetrics published) {
        this.published = published;
        published.publish(MetricGroup.SOURCE_TASK, Map.of(), this::value);
    }

    @Override
    public void watched(@Nullable ServerException failure) {
        watchAnswers = failure == null;
    }

    @Override
    public void following(String database, @Nullable Position start) {
        DatabaseMetrics metrics = databases.computeIfAbsent(
                database, name -> new DatabaseMetrics(requireNonNullElse(start, Position.of("0")), System::nanoTime));
        followed.put(
                database,
                published.publish(MetricGroup.SOURCE, Map.of(SourceRecords.PARTITION_KEY, database), metrics::value));
    }

    /** Its counts are kept, since some of its pages may still be queued. */
    @Override
    public void dropped(String database) {
        published.withdraw(requireNonNull(followed.remove(database)));
    }

    @Override
    public void read(ChangePage page) {
        of(page.database()).read(page);
    }

    @Override
    public void failed(String database, ServerException failure) {
        of(database).failed(failure.remedy());
    }

    void handedOver(ChangePage page, int records) {
        of(page.database()).handedOver(page, records);
    }

    @Override
    public void close() {
        published.close();
    }

    private DatabaseMetrics of(String database) {
        return requireNonNull(databases.get(database));
    }

    private Object value(Metric metric) {
        return switch (metric) {
            case DATABASES -> followed.size();
            case WATCH_CONNECTED -> watchAnswers ? 1 : 0;
            default -> throw new IllegalArgumentException(metric.name());
        };
    }
}
