// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** Tells from a sink's records when another task may have had their partition. A transform is not told of rebalances. */
final class PartitionWatch {
    /**
     * A compacted topic has a gap before nearly every record. But a partition cannot have left and come back, which
     * takes two rebalances and a commit, between two records that are this close in time.
     */
    private static final long SAME_BATCH_NANOS = 500_000;

    private record LastRecord(long offset, long nanos, boolean hasHadGap) {}

    private final Map<TopicPartition, LastRecord> lastRecords = new HashMap<>();

    /** Runs the action on a new partition, or a jump in offsets. */
    void ifHandedOver(SinkRecord record, Runnable action) {
        TopicPartition partition = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
        LastRecord last = lastRecords.get(partition);
        long offset = record.originalKafkaOffset();
        boolean gap = last != null && last.offset() + 1 != offset;
        if (last == null || (gap && (!last.hasHadGap() || System.nanoTime() - last.nanos() > SAME_BATCH_NANOS))) {
            action.run();
        }
        lastRecords.put(
                partition, new LastRecord(offset, System.nanoTime(), gap || (last != null && last.hasHadGap())));
    }
}
