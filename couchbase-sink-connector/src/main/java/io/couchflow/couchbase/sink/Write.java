// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.json.Json;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** One record on its way to a document. */
final class Write {
    /** A document's full name. */
    record Target(Keyspace keyspace, String id) {
        private static final int MAX_ID_BYTES = 250;
        /** The SDK sends longer ones, and the server's refusal does not tell that the id is at fault. */
        private static final int MAX_ID_BYTES_IN_NAMED_COLLECTION = 246;

        Target {
            int bytes = RecordValues.utf8Length(id);
            int limit = keyspace.isDefault() ? MAX_ID_BYTES : MAX_ID_BYTES_IN_NAMED_COLLECTION;
            if (bytes > limit) {
                throw new BadRecordException("The id " + Json.quote(id) + " has " + bytes + " bytes, and " + keyspace
                        + " takes " + limit + ".");
            }
        }

        @Override
        public String toString() {
            return Json.quote(id) + " in " + keyspace;
        }
    }

    final SinkRecord record;
    final Target target;
    /** Null to delete. */
    final @Nullable Body body;

    final Expiry expiry;
    /** Set once the record's partition has left this task, which then must not send it again. */
    volatile boolean abandoned;

    private final long heapBytes;

    Write(SinkRecord record, Target target, @Nullable Body body, Expiry expiry) {
        this.record = record;
        this.target = target;
        this.body = body;
        this.expiry = expiry;
        this.heapBytes = RecordSizes.of(record) + (body == null ? 0 : body.bytes().length);
    }

    static TopicPartition partitionOf(SinkRecord record) {
        return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
    }

    /** About the heap that this holds. */
    long heapBytes() {
        return heapBytes;
    }
}
