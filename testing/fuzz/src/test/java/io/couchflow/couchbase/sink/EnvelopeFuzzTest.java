// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.fuzz.Reference;
import io.couchflow.sink.BadRecordException;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;

/** An envelope of JSON or Avro gives the write that it describes, or is a bad record. Nothing else may stop the task. */
class EnvelopeFuzzTest {
    private static final CouchbaseRecordReader READER = new CouchbaseRecordReader(
            new CouchbaseSinkSettings(Map.of("couchbase.bucket", "shop", "record.format", "envelope")));

    @FuzzTest(maxDuration = "60s")
    void envelope(byte[] value) {
        JsonNode expected = Reference.tree(value);
        JsonNode data = expected.at("/data/data");
        JsonNode flags = expected.at("/data/flags");
        CouchbaseWrite write;
        try {
            write = READER.read(new SinkRecord("orders", 0, null, null, null, value, 0));
        } catch (BadRecordException refused) {
            boolean sound = expected.path("key").isTextual()
                    && expected.get("key").textValue().matches("[a-z0-9:]{1,200}")
                    && data.isContainerNode()
                    && (flags.isInt() || flags.isMissingNode());
            assertThat(sound)
                    .as("a sound envelope was refused: %s", refused.getMessage())
                    .isFalse();
            return;
        }
        if (!expected.isObject()) {
            // Avro begins with twice the key's length, so never with the odd byte that opens an object.
            assertThat(value[0]).as("the first byte of what is not JSON").isNotEqualTo((byte) '{');
            return;
        }
        if (expected.path("key").isTextual()) {
            assertThat(write.target.id()).isEqualTo(expected.get("key").textValue());
        }
        assertThat(write.body == null).isEqualTo(data.isNull());
        if (write.body != null) {
            if (flags.isInt()) {
                assertThat(write.body.flags()).isEqualTo(flags.intValue());
            }
            if (data.isTextual() && !Flags.sayJson(write.body.flags())) {
                assertThat(write.body.bytes()).asString(UTF_8).isEqualTo(data.textValue());
            } else {
                assertThat(Reference.tree(write.body.bytes())).isEqualTo(data);
            }
        }
    }
}
