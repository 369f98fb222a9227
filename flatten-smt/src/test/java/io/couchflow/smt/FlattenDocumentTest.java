// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.plugin.RecordHeaders;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class FlattenDocumentTest {
    private static final String COLUMNS = "name:text, address.zip:text, n:number, big:int64, tags:json";
    private static final String ANA = """
            {"_id":"a","_rev":"1-x","name":"Ana","address":{"zip":"007"},"n":1.5,"big":9007199254740993,"tags":["x",1]}""";

    private static FlattenDocument<SourceRecord> transform(Map<String, String> settings) {
        FlattenDocument<SourceRecord> transform = new FlattenDocument<>();
        transform.configure(settings);
        return transform;
    }

    private static SourceRecord record(Object key, Object value) {
        return new SourceRecord(Map.of("p", 1), Map.of("o", 2), "month-54", null, key, null, value);
    }

    static Map<String, Object> values(Object struct) {
        Map<String, Object> values = new HashMap<>();
        ((Struct) struct)
                .schema()
                .fields()
                .forEach(field -> values.compute(field.name(), (name, none) -> ((Struct) struct).get(field)));
        return values;
    }

    @Test
    void bytesTextAndMapsGiveTheSameRow() {
        Map<String, Object> map = Map.of(
                "_id",
                "a",
                "_rev",
                "1-x",
                "name",
                "Ana",
                "address",
                Map.of("zip", "007"),
                "n",
                1.5f,
                "big",
                9007199254740993L,
                "tags",
                List.of("x", 1));
        FlattenDocument<SourceRecord> transform = transform(Map.of("columns", COLUMNS));
        for (Object value : List.of(ANA.getBytes(UTF_8), ByteBuffer.wrap(ANA.getBytes(UTF_8)), ANA, map)) {
            SourceRecord row = transform.apply(record("a", value));
            assertThat(row.topic()).isEqualTo("month54");
            assertThat(row.sourceOffset()).isEqualTo(Map.of("o", 2));
            assertThat(values(row.key())).isEqualTo(Map.of("id", "a"));
            assertThat(values(row.value()))
                    .isEqualTo(Map.of(
                            "id",
                            "a",
                            "rev",
                            "1-x",
                            "name",
                            "Ana",
                            "address_zip",
                            "007",
                            "n",
                            1.5,
                            "big",
                            9007199254740993L,
                            "tags",
                            "[\"x\",1]"));
        }
    }

    @Test
    void aStructsLogicalTypesSurvive() {
        Schema schema = SchemaBuilder.struct()
                .field("price", Decimal.schema(2))
                .field("day", org.apache.kafka.connect.data.Date.SCHEMA)
                .field("at", org.apache.kafka.connect.data.Timestamp.SCHEMA)
                .field("blob", Schema.BYTES_SCHEMA)
                .build();
        BigDecimal price = new BigDecimal("12345678901234567890.12");
        Date day = Date.from(Instant.parse("2024-02-29T00:00:00Z"));
        Date at = Date.from(Instant.parse("2024-02-29T01:02:03.004Z"));
        Struct value = new Struct(schema)
                .put("price", price)
                .put("day", day)
                .put("at", at)
                .put("blob", new byte[] {'h', 'i'});
        SourceRecord row = transform(Map.of("columns", "price:decimal(2), day:date, at:timestamp, blob:text"))
                .apply(record("a", value));
        assertThat(values(row.value()))
                .isEqualTo(Map.of("id", "a", "price", price, "day", day, "at", at, "blob", "aGk="));
    }

    @Test
    void findsTheIdInAnyUsualKeyOrElseInTheDocument() {
        Schema cloudant = SchemaBuilder.struct()
                .field("_id", Schema.STRING_SCHEMA)
                .field("db", Schema.STRING_SCHEMA)
                .build();
        FlattenDocument<SourceRecord> transform = transform(Map.of("columns", COLUMNS));
        assertThat(Stream.of(
                                "a",
                                "a".getBytes(UTF_8),
                                Map.of("k", "a"),
                                new Struct(cloudant).put("_id", "a").put("db", "d"),
                                null)
                        .map(key -> values(transform.apply(record(key, ANA)).key())))
                .containsOnly(Map.of("id", "a"));
        assertThatThrownBy(() -> transform.apply(record(null, "{}"))).hasMessageContaining("neither a key nor an _id");
        assertThatThrownBy(() -> transform.apply(record(new byte[] {-1}, "{}"))).hasMessageContaining("not an id");
    }

    @Test
    void aDeleteIsATombstoneWithTheRowsKeySchema() {
        FlattenDocument<SourceRecord> transform =
                transform(Map.of("columns", COLUMNS, "split.id.pattern", "^([^:]+):"));
        SourceRecord row = transform.apply(record("user:1", "{}"));
        for (String value : Arrays.asList(null, "{\"_deleted\":true}")) {
            SourceRecord tombstone = transform.apply(record("user:1", value));
            assertThat(tombstone.topic()).isEqualTo(row.topic()).isEqualTo("month54_user");
            assertThat(tombstone.key()).isEqualTo(row.key());
            assertThat(tombstone.valueSchema()).isNull();
            assertThat(tombstone.value()).isNull();
        }
    }

    @Test
    void passesHeartbeatsOnUntouched() {
        SourceRecord heartbeat = record("db", "not a document");
        heartbeat.headers().addBoolean(RecordHeaders.HEARTBEAT, true);
        assertThat(transform(Map.of("columns", COLUMNS)).apply(heartbeat)).isSameAs(heartbeat);
    }

    @Test
    void splitsByFieldOnItsOwnOnlyWhenTheStreamIsAppendOnly() {
        SourceRecord user = record("a", "{\"type\":\"user\"}");
        assertThatThrownBy(() -> transform(Map.of("columns", COLUMNS, "split.field", "type"))
                        .apply(user))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll("on the Couchflow source", "split.id.pattern", "split.append.only");
        FlattenDocument<SourceRecord> appendOnly =
                transform(Map.of("columns", COLUMNS, "split.field", "type", "split.append.only", "true"));
        assertThat(appendOnly.apply(user).topic()).isEqualTo("month54_user");
        assertThatThrownBy(() -> appendOnly.apply(record("a", null))).hasMessageContaining("cannot place a delete");
    }

    @Test
    void needsACatalogOrTypedColumns() {
        assertThatThrownBy(() -> transform(Map.of()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("catalog.bootstrap.servers", "columns");
        assertThatThrownBy(() -> transform(Map.of("columns", "name")))
                .hasMessageContaining("must give \"name\" a type");
    }

    @Test
    void refusesAMapThatHoldsItself() {
        Map<String, Object> loop = new HashMap<>();
        loop.put("again", loop);
        assertThatThrownBy(() -> transform(Map.of("columns", COLUMNS)).apply(record("a", loop)))
                .isInstanceOf(DataException.class)
                .hasMessageContaining("\"a\" nests deeper than");
    }

    @Test
    void masksOnceAndOnlyWithAKey() {
        Map<String, String> settings = new HashMap<>(Map.of("columns", COLUMNS, "mask", "name"));
        assertThatThrownBy(() -> transform(settings)).hasMessageContaining("mask and mask.key together");
        settings.put("mask.key", "${env:COUCHFLOW_MASK_KEY}");
        assertThatThrownBy(() -> transform(settings)).hasMessageContaining("this worker does not have");
        settings.put("mask.key", "key");
        SourceRecord record = record("a", ANA);

        assertThat(values(transform(settings).apply(record).value()).get("name"))
                .asString()
                .matches("[0-9a-f]{64}");
        record.headers().addString(RecordHeaders.REDACTED, RecordHeaders.MASKED);
        assertThatThrownBy(() -> transform(settings).apply(record)).hasMessageContaining("to the source alone");
    }
}
