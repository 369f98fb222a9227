// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.json.FieldPath;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.metrics.TaskMetrics;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a transform makes. One thread counts, and any may read. */
final class FlattenMetrics implements AutoCloseable {
    private static final int OWN_COLUMNS = 2;

    /** A table as it was when it last grew. */
    private record Shape(int columns, List<Column> siblings) {
        static Shape of(Table table) {
            Set<FieldPath> paths = new HashSet<>();
            List<Column> siblings = new ArrayList<>();
            for (Column column : table.columns()) {
                if (column.role() == Column.Role.FIELD && !paths.add(column.path())) {
                    siblings.add(column);
                }
            }
            return new Shape(table.columns().size(), siblings);
        }
    }

    private final Flattener flattener;
    private final Map<Table, Shape> shapes = new ConcurrentHashMap<>();
    private final LongAdder rows = new LongAdder();
    private final LongAdder drifted = new LongAdder();
    private final TaskMetrics published = TaskMetrics.ofTransform();

    FlattenMetrics(Flattener flattener) {
        this.flattener = flattener;
        published.publish(MetricGroup.FLATTEN, Map.of(), this::value);
    }

    Row counted(Row row) {
        Shape shape = shapes.get(row.table());
        if (shape == null || shape.columns() != row.values().size()) {
            shape = Shape.of(row.table());
            shapes.put(row.table(), shape);
        }
        rows.increment();
        for (Column sibling : shape.siblings()) {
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
            case TABLES -> shapes.size();
            case COLUMNS ->
                shapes.values().stream()
                        .mapToInt(shape -> OWN_COLUMNS + shape.columns())
                        .sum();
            case ROWS_TOTAL -> rows.sum();
            case DRIFTED_VALUES_TOTAL -> drifted.sum();
            case OVERFLOWED_VALUES_TOTAL -> flattener.overflowedValues();
            case NUL_VALUES_TOTAL -> flattener.nulValues();
            default -> throw new IllegalArgumentException(metric.name());
        };
    }
}
