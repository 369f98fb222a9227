// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.tables.Json;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** One record on its way to a document. */
final class Write {
    /** A document's full name. */
    record Target(Keyspace keyspace, String id) {
        @Override
        public String toString() {
            return Json.quote(id) + " in " + keyspace;
        }
    }

    /** The record and what hangs on it, apart from its value. */
    private static final int OVERHEAD_BYTES = 1024;

    final SinkRecord record;
    final Target target;
    /** Null to delete. */
    final @Nullable Body body;

    final Expiry expiry;
    /** Set once the record's partition has left this task, which then must not send it again. */
    volatile boolean abandoned;

    Write(SinkRecord record, Target target, @Nullable Body body, Expiry expiry) {
        this.record = record;
        this.target = target;
        this.body = body;
        this.expiry = expiry;
    }

    static TopicPartition partitionOf(SinkRecord record) {
        return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    }

    /** About the heap that this holds. The record keeps its value twice, and a Map or Struct is far larger than its JSON. */
    long weight() {
        Object value = record.value();
        long stored = body == null ? 0 : body.bytes().length;
        if (value instanceof byte[] bytes) {
            return OVERHEAD_BYTES + stored + bytes.length;
        }
        return OVERHEAD_BYTES + (value instanceof String text ? stored + 2L * text.length() : 10 * stored);
    }
}
