// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.testkit.SinkTaskDriver.ORDERS;
import static io.couchflow.testkit.SinkTaskDriver.at;
import static io.couchflow.testkit.SinkTaskDriver.properties;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.sink.BadRecordException;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;

/** Records and settings for tests, and the write that they come to. */
final class Records {
    private Records() {}

    static SinkRecord record(Object key, Object value, Object... headers) {
        return at(ORDERS, 0, key, value, headers);
    }

    /** JSON, typed with single quotes. */
    static String json(String text) {
        return text.replace('\'', '"');
    }

    static byte[] bytes(String text) {
        return json(text).getBytes(UTF_8);
    }

    static CouchbaseSinkSettings settings(String... changes) {
        return new CouchbaseSinkSettings(properties(Map.of("couchbase.bucket", "shop"), changes));
    }

    static CouchbaseWrite read(SinkRecord record, String... settings) {
        return new CouchbaseRecordReader(settings(settings)).read(record);
    }

    static void assertStores(CouchbaseWrite write, String body, int flags) {
        assertThat(write.body.bytes()).asString(UTF_8).isEqualTo(json(body));
        assertThat(write.body.flags()).isEqualTo(flags);
    }

    static void assertBad(SinkRecord record, String cause, String... settings) {
        assertThatThrownBy(() -> read(record, settings))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining(cause);
    }
}
