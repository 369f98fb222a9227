// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.fuzz.Reference;
import java.util.List;

/** Any application can write any bytes to a bucket. An object keeps its fields, and the rest is a tombstone. */
class StoredDocumentFuzzTest {
    private static final SequenceIndex.Entry ENTRY = new SequenceIndex.Entry("a", 1, "1-x", 0);
    private static final byte[] SYNC = "{\"rev\":\"2-y\",\"sequence\":2}".getBytes(UTF_8);

    @FuzzTest(maxDuration = "60s")
    void body(byte[] body) {
        JsonNode stored = Reference.tree(body);
        byte[] json = new StoredDocument(ENTRY, body, SYNC).change().json();
        byte[] withSyncInside = new StoredDocument(ENTRY, body, null).change().json();
        if (stored instanceof ObjectNode object) {
            object.without(List.of("_sync", "_rev"));
            object.put("_id", "a");
            if (withSyncInside != null) {
                assertThat(((ObjectNode) Reference.tree(withSyncInside)).<JsonNode>without("_rev"))
                        .isEqualTo(object);
            }
            assertThat(Reference.tree(json)).isEqualTo(object.put("_rev", "2-y"));
        } else if (Reference.isUtf8(body)) {
            assertThat(json).isNull();
            assertThat(withSyncInside).isNull();
        }
    }
}
