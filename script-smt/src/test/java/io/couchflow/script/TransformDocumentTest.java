// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.plugin.RecordHeaders;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TransformDocumentTest {
    @AutoClose
    private final TransformDocument<SourceRecord> transform = new TransformDocument<>();

    @Test
    void aValueKeepsItsFormAndTheRecordItsKeyAndHeaders() {
        transform.configure(Map.of("script", "d => ({m: d.n})", "script.time.limit", " 5 M"));
        SourceRecord given = record("a", Schema.BYTES_SCHEMA, "{\"n\":1}".getBytes(UTF_8));
        given.headers().addString(RecordHeaders.SOURCE, "shop");
        SourceRecord result = transform.apply(given);
        assertThat(result.value()).isEqualTo("{\"m\":1}".getBytes(UTF_8));
        assertThat(result.valueSchema()).isEqualTo(Schema.BYTES_SCHEMA);
        assertThat(result.key()).isEqualTo("a");
        assertThat(result.headers()).isEqualTo(given.headers());

        assertThat(transform.apply(record("a", null, "{\"n\":1}")).value()).isEqualTo("{\"m\":1}");
        assertThat(transform
                        .apply(record("a", null, Map.of("n", Long.MAX_VALUE)))
                        .value())
                .isEqualTo(Map.of("m", Long.MAX_VALUE));
        Schema schema = SchemaBuilder.struct().field("n", Schema.FLOAT64_SCHEMA).build();
        SourceRecord fromStruct = transform.apply(record("a", schema, new Struct(schema).put("n", 2.5)));
        assertThat(fromStruct.value()).isEqualTo(Map.of("m", 2.5));
        assertThat(fromStruct.valueSchema()).isNull();
    }

    @Test
    void nullMakesATombstone() {
        transform.configure(Map.of("script", "d => null"));
        assertThat(transform.apply(record("a", Schema.STRING_SCHEMA, "{}"))).isEqualTo(record("a", null, null));
        assertThat(transform.apply(record(null, null, "{\"_id\":\"b\"}")).key()).isEqualTo("b");
    }

    @Test
    void tombstonesAndHeartbeatsSkipTheScript() {
        transform.configure(Map.of("script", "d => d.no.such"));
        SourceRecord tombstone = record("a", null, null);
        SourceRecord heartbeat = record("shop", null, "{}");
        heartbeat.headers().addBoolean(RecordHeaders.HEARTBEAT, true);
        assertThat(transform.apply(tombstone)).isSameAs(tombstone);
        assertThat(transform.apply(heartbeat)).isSameAs(heartbeat);
    }

    @Test
    void aFailureIsADataExceptionThatNamesTheDocument() {
        transform.configure(Map.of("script", "\n\nd => d.no.such"));
        assertThatThrownBy(() -> transform.apply(record(null, null, "{\"_id\":\"b\"}")))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("the document \"b\" at line 3");
    }

    @Test
    void validationFindsBadSyntaxAndRunsNothing() {
        assertThat(faultsOf("d => {")).singleElement().asString().contains("at line 1: SyntaxError");
        assertThat(faultsOf("for (;;);")).isEmpty();
        assertThatThrownBy(() -> transform.configure(Map.of("script", "42")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("exports no function");
    }

    private List<String> faultsOf(String script) {
        return transform
                .config()
                .validateAll(Map.of("script", script))
                .get("script")
                .errorMessages();
    }

    private static SourceRecord record(String key, Schema schema, Object value) {
        return new SourceRecord(Map.of(), Map.of(), "shop", Schema.STRING_SCHEMA, key, schema, value);
    }
}
