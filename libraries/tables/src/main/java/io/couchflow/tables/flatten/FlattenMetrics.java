// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.metrics.Metric;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts the rows of a flattener. One thread counts, and any may read. */
public final class FlattenMetrics {
    private static final int OWN_COLUMNS = 2;

    private final Flattener flattener;
    private final Map<Table, Integer> columnCounts = new ConcurrentHashMap<>();
    private final LongAdder rows = new LongAdder();
    private final LongAdder drifted = new LongAdder();

    public FlattenMetrics(Flattener flattener) {
        this.flattener = flattener;
    }

    @CanIgnoreReturnValue
    public Row counted(Row row) {
        columnCounts.put(row.table(), row.values().size());
        rows.increment();
        for (Column sibling : row.table().siblingColumns()) {
            if (sibling.position() < row.values().size() && row.values().get(sibling.position()) != null) {
                drifted.increment();
            }
        }
        return row;
    }

    public Object value(Metric metric) {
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
