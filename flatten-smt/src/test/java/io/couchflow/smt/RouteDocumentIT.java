// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.Kafka;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RouteDocumentIT {
    @AutoClose
    private final RouteDocument<SourceRecord> transform = new RouteDocument<>();

    @Test
    void aDocumentGoesToItsTablesTopicAndWhatIsNotExcludedKeepsItsText() {
        configure(Map.of("split.field", "type", "exclude", "pin"));

        SourceRecord routed = transform.apply(change("{\"type\":\"user\",\"pin\":7,\"n\":1.10}"));

        assertThat(routed.topic()).isEqualTo("shop_user");
        assertThat(routed.key()).isEqualTo("a");
        assertThat(routed.value()).isEqualTo("{\"type\":\"user\",\"n\":1.10}");
        assertThat(routed.headers().lastWithName(RecordHeaders.REDACTED).value())
                .isEqualTo("excluded");
    }

    @Test
    void theStubOfAKeptDeleteIsNotRedacted() {
        configure(Map.of("mask", "*", "mask.key", "k".repeat(32)));
        SourceRecord stub = change("{\"_id\":\"a\",\"_deleted\":true}");
        stub.headers().addBoolean(RecordHeaders.DELETED, true);

        assertThat(transform.apply(stub).value()).isEqualTo(stub.value());
    }

    @Test
    void whatTheSourceHasMaskedIsNotMaskedAgain() {
        configure(Map.of("mask", "n", "mask.key", "k".repeat(32)));
        SourceRecord masked = change("{\"n\":1}");
        masked.headers().addString(RecordHeaders.REDACTED, RecordHeaders.MASKED);

        assertThatThrownBy(() -> transform.apply(masked)).hasMessageContaining("hash of a hash");
    }

    @Test
    void itNeedsACatalogAndACouchflowSource() {
        assertThatThrownBy(() -> transform.configure(Map.of())).hasMessageContaining("catalog.bootstrap.servers");
        configure(Map.of("exclude", "n"));
        SourceRecord foreign = change("{}");
        foreign.headers().clear();

        assertThatThrownBy(() -> transform.apply(foreign)).hasMessageContaining("belongs on a Couchflow source");
    }

    private void configure(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("catalog.bootstrap.servers", Kafka.shared().bootstrapServers());
        all.put("catalog.topic", "catalog-" + UUID.randomUUID());
        transform.configure(all);
    }

    private static SourceRecord change(String json) {
        SourceRecord record =
                new SourceRecord(Map.of(), Map.of(), "shop", Schema.STRING_SCHEMA, "a", Schema.STRING_SCHEMA, json);
        record.headers().addString(RecordHeaders.SEQ, "1").addString(RecordHeaders.SOURCE, "shop");
        return record;
    }
}
