// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.connect;

import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that tells its page once the worker has written or dropped it. */
final class TrackedRecord extends SourceRecord {
    /** Counts the records of its page that are still on their way. */
    final CountDownLatch inFlight;

    private final Consumer<RecordMetadata> onWritten;

    TrackedRecord(
            Map<String, ?> partition,
            Map<String, ?> offset,
            String topic,
            SchemaAndValue key,
            SchemaAndValue value,
            Headers headers,
            CountDownLatch inFlight,
            Consumer<RecordMetadata> onWritten) {
        super(partition, offset, topic, null, key.schema(), key.value(), value.schema(), value.value(), null, headers);
        this.inFlight = inFlight;
        this.onWritten = onWritten;
    }

    /** @param written null if a transform dropped it */
    void acknowledge(@Nullable RecordMetadata written) {
        if (written != null) {
            onWritten.accept(written);
        }
        inFlight.countDown();
    }

    /** An exactly-once worker keeps its records in a map, and would acknowledge only one of two that are equal. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
