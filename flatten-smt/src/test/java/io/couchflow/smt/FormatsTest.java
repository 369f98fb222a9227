// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static io.couchflow.smt.FlattenDocumentTest.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.plugin.RecordHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** The forms of keys, values and deletes that the stock sinks need. */
class FormatsTest {
    private static final Map<String, String> MESSAGES = Map.of("value.format", "message", "key.format", "string");

    private static <R extends ConnectRecord<R>> FlattenDocument<R> configured(Map<String, String> settings) {
        FlattenDocument<R> transform = new FlattenDocument<>();
        transform.configure(settings);
        return transform;
    }

    private static FlattenDocument<SinkRecord> with(String setting, String value) {
        return configured(Map.of("columns", "n:number, total:decimal(8), day:date, at:timestamp", setting, value));
    }

    private static SinkRecord record(long offset, String json) {
        SinkRecord record =
                new SinkRecord("month-54", 0, null, "á", null, json == null ? null : json.replace('\'', '"'), offset);
        record.headers().addString(RecordHeaders.REV, "2-y").addString(RecordHeaders.SEQ, "9-g1AA");
        return record;
    }

    @Test
    void theKeyIsAStructTextOrBytes() {
        byte[] bytes = "á".getBytes(UTF_8);
        SinkRecord text = with("key.format", " String ").apply(record(0, "{}"));

        assertThat(text.key()).isEqualTo("á");
        assertThat(text.keySchema()).isEqualTo(Schema.STRING_SCHEMA);
        assertThat(with("key.format", "bytes").apply(record(0, null)).key()).isEqualTo(bytes);
        assertThat(((Struct) with("key.format", "struct_bytes")
                                .apply(record(0, "{}"))
                                .key())
                        .getBytes("id"))
                .isEqualTo(bytes);
        assertThatThrownBy(() -> with("key.format", "text"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("key.format", "STRUCT_BYTES");
    }

    @Test
    void aKeptDeleteHasOnlyItsMarkAndAPurgeOrAMoveIsATombstone() {
        FlattenDocument<SinkRecord> transform = configured(Map.of(
                "columns",
                "n:number",
                "deletes",
                "Keep",
                "raw.column",
                "doc",
                "max.columns",
                "0",
                "value.format",
                "map"));

        assertThat(transform.apply(record(0, "{'n':1,'s':'x'}")).value())
                .isEqualTo(Map.of("id", "á", "_deleted", false, "n", 1.0, "doc", "{\"n\":1,\"s\":\"x\"}"));
        assertThat(transform.apply(record(1, null)).value()).isEqualTo(Map.of("id", "á", "_deleted", true));
        for (String header : List.of(RecordHeaders.PURGED, RecordHeaders.TABLE)) {
            SinkRecord tombstone = record(2, null);
            tombstone.headers().addString(header, "true");
            assertThat(transform.apply(tombstone).value()).isNull();
        }
        assertThatThrownBy(() -> configured(Map.of("value.format", "message", "synced.at", "true")))
                .hasMessageContaining("synced.at");
    }

    @Test
    void aDecimalHasAPrecisionBesideItsScale() {
        SinkRecord row = with("deletes", "row").apply(record(0, "{'total':1.5}"));

        assertThat(row.valueSchema().field("total").schema().parameters())
                .isEqualTo(Map.of("scale", "8", "connect.decimal.precision", "38"));
    }

    @Test
    void aMapHasNoNullsAndDeclaredTypesAsText() {
        SinkRecord row = with("value.format", "map").apply(record(0, "{'total':1e-8,'day':'2024-02-29','at':1500}"));

        assertThat(row.valueSchema()).isNull();
        assertThat(row.value())
                .isEqualTo(Map.of(
                        "id", "á", "total", "0.00000001", "day", "2024-02-29", "at", "1970-01-01T00:00:01.500Z"));
    }

    @Test
    void aDeleteCanBeAMarkedRowWithTheSchemaOfTheOthers() {
        FlattenDocument<SinkRecord> transform = with("deletes", "row");
        SinkRecord put = transform.apply(record(7, "{'_rev':'1-x','n':1}"));

        assertThat(values(put.value()))
                .isEqualTo(Map.of("id", "á", "rev", "1-x", "_deleted", false, "_sequence", 7L, "n", 1.0));
        for (String delete : new String[] {null, "{'_deleted':true,'n':1}"}) {
            SinkRecord row = transform.apply(record(8, delete));
            assertThat(values(row.value()))
                    .isEqualTo(Map.of("id", "á", "rev", "2-y", "_deleted", true, "_sequence", 8L));
            assertThat(row.valueSchema()).isSameAs(put.valueSchema());
        }
    }

    @Test
    void atASinkOnlyATablesFirstTombstoneHasASchema() {
        FlattenDocument<SinkRecord> transform = with("deletes", "tombstone");
        SinkRecord first = transform.apply(record(0, null));

        assertThat(first.value()).isNull();
        assertThat(first.valueSchema().isOptional()).isTrue();
        assertThat(transform.apply(record(1, null)).valueSchema()).isNull();
    }

    @Test
    void aMessageHoldsTheWholeDocumentAndKeepsItsTopic() {
        FlattenDocument<SinkRecord> transform = configured(MESSAGES);
        SinkRecord put = transform.apply(record(7, "{'n':12345678901234567890.10}"));

        assertThat(put.topic()).isEqualTo("month-54");
        assertThat(put.key()).isEqualTo("á");
        assertThat(new String((byte[]) put.value(), UTF_8)).isEqualTo("""
                {"topic":"month-54","id":"á","sequence":7,"source_sequence":"9-g1AA","deleted":false,\
                "data":"{\\"n\\":12345678901234567890.10}"}""");
        assertThat(new String((byte[]) transform.apply(record(8, null)).value(), UTF_8))
                .endsWith("\"sequence\":8,\"source_sequence\":\"9-g1AA\",\"deleted\":true,\"data\":null}");
    }

    @Test
    void messagesAreRefusedWhereTheyWouldLackAnOrderOrIgnoreAnExclusion() {
        FlattenDocument<SourceRecord> atSource = configured(MESSAGES);
        Map<String, String> excluding = new HashMap<>(MESSAGES);
        excluding.put("exclude", "password");

        assertThatThrownBy(() -> atSource.apply(new SourceRecord(null, null, "shop", null, "a", null, "{}")))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("belongs on a sink");
        assertThatThrownBy(() -> configured(excluding)).hasMessageContaining("does not take exclude");
    }
}
