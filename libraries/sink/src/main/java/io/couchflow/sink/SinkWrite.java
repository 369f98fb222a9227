// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** One record on its way to a document. */
public abstract class SinkWrite {
    /** How long a writer waits before it asks again whether a write {@link #isHeld}. */
    public static final long HOLD_MS = 50;

    public final SinkRecord record;

    volatile boolean abandoned;

    @Nullable
    PartitionLease lease;

    private final long heapBytes;

    /** @param ownBytes what the write holds beside its record */
    protected SinkWrite(SinkRecord record, long ownBytes) {
        this.record = record;
        this.heapBytes = RecordSizes.of(record) + ownBytes;
    }

    public static TopicPartition partitionOf(SinkRecord record) {
        return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    }

    /** The document's full name. The writes of equal ones are kept in order. */
    protected abstract Object document();

    /** Whether the outcome is the same whatever was stored before, so that earlier writes can be skipped. */
    protected abstract boolean replacesEverything();

    /** Whether the next write may keep something of this one, so that it cannot be skipped. */
    protected abstract boolean affectsLaterWrites();

    /** Whether the record's partition has left this task, which then must not send it again. */
    public final boolean isAbandoned() {
        return abandoned;
    }

    /** Whether the partition may have left this task unnoticed. A writer asks right before each request that writes. */
    public final boolean isHeld() {
        return !abandoned && lease != null && !lease.isValid();
    }

    /** About the heap that this holds. */
    final long heapBytes() {
        return heapBytes;
    }
}
