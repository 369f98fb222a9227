// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import io.couchflow.metrics.Metric;
import java.util.concurrent.atomic.LongAdder;

/** What a task has counted. Any thread may add to it. */
public final class SinkMetrics {
    public final LongAdder expired = new LongAdder();
    public final LongAdder unchanged = new LongAdder();

    final LongAdder retries = new LongAdder();
    final LongAdder failed = new LongAdder();

    private final LongAdder writes = new LongAdder();
    private final LongAdder writeNanos = new LongAdder();

    public void acknowledged(long startNanos) {
        writes.increment();
        writeNanos.add(System.nanoTime() - startNanos);
    }

    Object value(Metric metric, WriteQueue<?> queue) {
        return switch (metric) {
            case WRITES_IN_FLIGHT -> queue.inFlight();
            case BUFFER_BYTES -> queue.heapBytes();
            case WRITES_TOTAL -> writes.sum();
            case WRITE_SECONDS_TOTAL -> writeNanos.sum() / 1e9;
            case WRITE_RETRIES_TOTAL -> retries.sum();
            case EXPIRED_RECORDS_TOTAL -> expired.sum();
            case UNCHANGED_RECORDS_TOTAL -> unchanged.sum();
            case FAILED_RECORDS_TOTAL -> failed.sum();
            default -> throw new IllegalArgumentException(metric.name());
        };
    }
}
