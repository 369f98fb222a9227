// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.assertBad;
import static io.couchflow.couchbase.sink.Records.bytes;
import static io.couchflow.couchbase.sink.Records.json;
import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.plugin.RecordHeaders;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetTest {
    @Test
    void aKeyOfOneValueIsTheId() {
        for (Object key : List.of("42", 42, 42L, bytes("42"), Map.of("number", 42))) {
            assertThat(read(record(key, "{}")).target.id()).isEqualTo("42");
            assertThat(read(record(key, null)).target.id()).isEqualTo("42");
        }
    }

    @Test
    void aTemplateJoinsFieldsAndHeaders() {
        SinkRecord record = record(json("{'region':'eu'}"), bytes("{'order':{'no':7}}"), "tenant", "acme");
        assertThat(read(record, "document.id=${topic}:${headers.tenant}:${key.region}:${ value.order.no }$")
                        .target
                        .id())
                .isEqualTo("orders:acme:eu:7$");
    }

    @Test
    void aTombstoneReproducesAnIdFromItsKeyAndHeadersOnly() {
        SinkRecord tombstone = record(Map.of("a", 1, "b", 2), null, "h", "x");
        assertThat(read(tombstone, "document.id=${key.a}-${key.b}-${headers.h}")
                        .target
                        .id())
                .isEqualTo("1-2-x");
        assertBad(tombstone, "A tombstone has no ${value.id}", "document.id=${value.id}");
    }

    @Test
    void noIdIsMadeUp() {
        assertBad(record(null, "{}"), "${key} is missing");
        assertBad(record("", "{}"), "${key} is missing or empty");
        assertBad(record(new byte[] {-1}, "{}"), "is not text");
        assertBad(record(Map.of("id", 1, "tenant", 2), "{}"), "The key has 2 fields");
        assertBad(record("k", bytes("{'id':null}")), "${value.id} is missing", "document.id=a:${value.id}");
        assertBad(record("k", bytes("{'id':[1]}")), "is not text", "document.id=${value.id}");
        assertBad(record("k", bytes("{'id':'\\ud800'}")), "surrogate", "document.id=${value.id}");
    }

    @Test
    void aSchemasDefaultIsNoId() {
        Schema schema = SchemaBuilder.struct()
                .field(
                        "id",
                        SchemaBuilder.string()
                                .optional()
                                .defaultValue("unknown")
                                .build())
                .build();
        assertBad(record(new Struct(schema), "{}"), "${key} is missing");
    }

    @Test
    void anIdIsLimitedInBytes() {
        assertThat(read(record("é".repeat(125), "{}")).target.id()).hasSize(125);
        assertBad(record("é".repeat(125) + "x", "{}"), "251 bytes");
        String named = "couchbase.collection=sales.open";
        assertThat(read(record("é".repeat(123), "{}"), named).target.id()).hasSize(123);
        assertBad(record("é".repeat(123) + "x", "{}"), "247 bytes, and shop.sales.open takes 246", named);
        assertBad(record("x".repeat(249), null), "249 bytes", "couchbase.collection=open");
    }

    @ParameterizedTest
    @CsvSource({
        "couchbase.collection[other]=a.b, shop._default._default",
        "couchbase.collection=sales.${topic}, shop.sales.orders",
        "couchbase.collection[orders]= open , shop._default.open",
        "couchbase.bucket[ orders ]=eu.archive, eu.archive._default._default"
    })
    void aTopicChoosesItsKeyspace(String setting, String keyspace) {
        assertThat(read(record("k", "{}"), setting).target.keyspace()).hasToString(keyspace);
    }

    @Test
    void theTopicsOfASplitMayNotShareDocuments() {
        SinkRecord cleared = record("k", null, RecordHeaders.TABLE, "shop_order");
        for (String shared : List.of("topics.regex=.*", "topics=orders,users", "couchbase.collection[users]=a.b")) {
            assertThatThrownBy(() -> read(cleared, shared))
                    .isExactlyInstanceOf(ConnectException.class)
                    .hasMessageContaining("split");
        }
        for (String apart : List.of(
                "topics=orders",
                "topics= orders,\r\n",
                "couchbase.collection=${topic}",
                "couchbase.collection[orders]=a.b",
                "document.id=${ topic }:${key}")) {
            assertThat(read(cleared, apart).body).isNull();
        }
    }
}
