// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/** Records and settings for tests, and the write that they come to. */
final class Records {
    static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    static final long TIMESTAMP = 4_000_000_000_000L;

    private Records() {}

    static SinkRecord record(Object key, Object value, Object... headers) {
        return at(ORDERS, 0, key, value, headers);
    }

    static SinkRecord at(TopicPartition partition, long offset, Object key, Object value, Object... headers) {
        Schema schema = value instanceof Struct struct ? struct.schema() : null;
        SinkRecord record = new SinkRecord(
                partition.topic(),
                partition.partition(),
                null,
                key,
                schema,
                value,
                offset,
                TIMESTAMP,
                TimestampType.CREATE_TIME);
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add((String) headers[i], headers[i + 1], null);
        }
        return record;
    }

    /** JSON, typed with single quotes. */
    static String json(String text) {
        return text.replace('\'', '"');
    }

    static byte[] bytes(String text) {
        return json(text).getBytes(UTF_8);
    }

    /** Each change is {@code name=value}. */
    static Map<String, String> properties(Map<String, String> base, String... changes) {
        Map<String, String> all = new HashMap<>(base);
        for (String change : changes) {
            all.put(change.substring(0, change.indexOf('=')), change.substring(change.indexOf('=') + 1));
        }
        return all;
    }

    static SinkSettings settings(String... changes) {
        return new SinkSettings(properties(Map.of("couchbase.bucket", "shop"), changes));
    }

    static Write read(SinkRecord record, String... settings) {
        return new RecordReader(settings(settings)).read(record);
    }

    static void assertStores(Write write, String body, int flags) {
        assertThat(write.body.bytes()).asString(UTF_8).isEqualTo(json(body));
        assertThat(write.body.flags()).isEqualTo(flags);
    }

    static void assertBad(SinkRecord record, String cause, String... settings) {
        assertThatThrownBy(() -> read(record, settings))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining(cause);
    }
}
