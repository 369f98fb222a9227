// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a transform makes. One thread counts, and any may read. */
final class FlattenMetrics implements AutoCloseable {
    private static final int OWN_COLUMNS = 2;

    private final Flattener flattener;
    private final Map<Table, Integer> columnCounts = new ConcurrentHashMap<>();
    private final LongAdder rows = new LongAdder();
    private final LongAdder drifted = new LongAdder();
    private final TaskMetrics published = TaskMetrics.ofTransform();

    FlattenMetrics(Flattener flattener) {
        this.flattener = flattener;
        published.publish(MetricGroup.FLATTEN, Map.of(), this::value);
    }

    Row counted(Row row) {
        columnCounts.put(row.table(), row.values().size());
        rows.increment();
        for (Column sibling : row.table().siblingColumns()) {
            if (sibling.position() < row.values().size() && row.values().get(sibling.position()) != null) {
                drifted.increment();
            }
        }
        return row;
    }

    @Override
    public void close() {
        published.close();
    }

    private Object value(Metric metric) {
        return switch (metric) {
            case TABLES -> columnCounts.size();
            case COLUMNS ->
                columnCounts.values().stream()
                        .mapToInt(count -> OWN_COLUMNS + count)
                        .sum();
            case ROWS_TOTAL -> rows.sum();
            case DRIFTED_VALUES_TOTAL -> drifted.sum();
            case OVERFLOWED_VALUES_TOTAL -> flattener.overflowedValues();
            case NUL_VALUES_TOTAL -> flattener.nulValues();
            default -> throw new IllegalArgumentException(metric.name());
        };
    }
}
