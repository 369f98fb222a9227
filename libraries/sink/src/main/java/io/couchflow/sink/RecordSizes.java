// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a record holds, including the parts that are never stored. */
final class RecordSizes {
    /** The record and what hangs on it, apart from its key, value and headers. */
    private static final int RECORD_BYTES = 1024;
    /** Any one value, with its place in a Map, Struct or list. */
    private static final int VALUE_BYTES = 48;

    private RecordSizes() {}

    static long of(SinkRecord record) {
        long heapBytes = RECORD_BYTES + ofValue(record.key()) + ofValue(record.value());
        for (Header header : record.headers()) {
            heapBytes += ofValue(header.key()) + ofValue(header.value());
        }
        return heapBytes;
    }

    private static long ofValue(@Nullable Object value) {
        long heapBytes = VALUE_BYTES;
        if (value instanceof byte[] bytes) {
            heapBytes += bytes.length;
        } else if (value instanceof String text) {
            // The worker keeps the bytes that it was made from.
            heapBytes += 2L * text.length();
        } else if (value instanceof ByteBuffer buffer) {
            heapBytes += buffer.remaining();
        } else if (value instanceof Struct struct) {
            for (Field field : struct.schema().fields()) {
                heapBytes += ofValue(struct.get(field));
            }
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                heapBytes += ofValue(entry.getKey()) + ofValue(entry.getValue());
            }
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                heapBytes += ofValue(element);
            }
        }
        return heapBytes;
    }
}
