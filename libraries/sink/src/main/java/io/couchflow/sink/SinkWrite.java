// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** One record on its way to a document. */
public abstract class SinkWrite {
    public final SinkRecord record;

    volatile boolean abandoned;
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

    /** About the heap that this holds. */
    final long heapBytes() {
        return heapBytes;
    }
}
