// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.assertBad;
import static io.couchflow.couchbase.sink.Records.assertStores;
import static io.couchflow.couchbase.sink.Records.bytes;
import static io.couchflow.couchbase.sink.Records.json;
import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.plugin.RecordHeaders;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentFormatTest {
    private static final Object[] FROM_SOURCE = {RecordHeaders.DATABASE, "shop"};

    @Test
    void jsonIsStoredByteForByte() {
        String document = "{ '_id':'a', 'n': 1.10, 'big':123456789012345678901234567890, 'é':'\\u00e9' }";
        assertStores(read(record("a", bytes(document))), document, Flags.JSON);
        assertStores(read(record("a", json(document))), document, Flags.JSON);
        assertStores(read(record("a", ByteBuffer.wrap(bytes("[1]")))), "[1]", Flags.JSON);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "hello", "{} {}", "{'a':", "12x", "'open", "1\0", "\0" + "1", "\uFEFF{}"})
    void whatIsNotJsonIsTextOrBinary(String content) {
        assertStores(read(record("a", json(content))), content, Flags.TEXT);
        assertStores(read(record("a", bytes(content))), content, Flags.BINARY);
    }

    @Test
    void logicalTypesAreExactNumbersAndIsoTimes() {
        Schema schema = SchemaBuilder.struct()
                .field("price", Decimal.schema(20))
                .field("at", Timestamp.SCHEMA)
                .field("day", org.apache.kafka.connect.data.Date.SCHEMA)
                .field("time", Time.SCHEMA)
                .field("blob", Schema.BYTES_SCHEMA)
                .field("none", Schema.OPTIONAL_STRING_SCHEMA)
                .build();
        Struct value = new Struct(schema)
                .put("price", new BigDecimal("1.23456789012345678901"))
                .put("at", Date.from(Instant.ofEpochMilli(1500)))
                .put("day", Date.from(Instant.ofEpochSecond(86_400)))
                .put("time", Date.from(Instant.ofEpochSecond(3_723)))
                .put("blob", new byte[] {1, 2});
        assertStores(
                read(record("a", value)),
                "{'price':1.23456789012345678901,'at':'1970-01-01T00:00:01.500Z','day':'1970-01-02','time':'01:02:03','blob':'AQI=','none':null}",
                Flags.JSON);
        assertStores(read(record("a", Map.of("tags", List.of(1, "x")))), "{'tags':[1,'x']}", Flags.JSON);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'_id':'a','_rev':'1-x','n':1.10}                    | {'n':1.10}
            { 'n' : -1e3 , '_id' : 'a' , 'o':{'_id':2},'t':true} | {'n' : -1e3,'o':{'_id':2},'t':true}
            {'é\\'':'ü','_rev':'1-x','z':null}                   | {'é\\'':'ü','z':null}
            {'_id':'a','_rev':'1-x','_cv':'18a@c291'}            | {}
            """)
    void aSourcesDocumentLosesItsIdAndRevUnlessKept(String sent, String stored) {
        SinkRecord record = record("a", bytes(sent), FROM_SOURCE);
        assertStores(read(record), stored, Flags.JSON);
        assertStores(read(record, "document.keep.id.and.rev=true"), sent, Flags.JSON);
    }

    @Test
    void aMapsKeysAreWrittenAsItsValuesAre() {
        assertStores(read(record("a", Map.of(new byte[] {1, 2}, 1))), "{'AQI=':1}", Flags.JSON);
        assertStores(read(record("a", Map.of(ByteBuffer.wrap(new byte[] {1, 2}), 1))), "{'AQI=':1}", Flags.JSON);
        assertStores(
                read(record("a", Map.of(Date.from(Instant.ofEpochMilli(1500)), 1))),
                "{'1970-01-01T00:00:01.500Z':1}",
                Flags.JSON);
    }

    @Test
    void halfASurrogatePairInAMapIsEscaped() {
        assertStores(read(record("a", Map.of("t", "\uD800x\uD800"))), "{'t':'\\uD800x\\uD800'}", Flags.JSON);
    }

    @Test
    void tombstonesAndASourcesDeletedBodiesDelete() {
        assertThat(read(record("a", null)).body).isNull();
        assertThat(read(record("a", bytes("{'_deleted':true,'n':1}"), FROM_SOURCE)).body)
                .isNull();
        assertThat(read(record("a", bytes("{'_deleted':true}"))).body).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({"' Text ', 67108864", "0xDEADbeef, -559038737", "4294967295, -1", "-1, -1", "0, 0"})
    void aHeaderWinsOverTheSettingWhichWinsOverTheContent(String typed, int flags) {
        assertStores(read(record("a", "{}"), "document.flags=" + typed, "document.flags.header=f"), "{}", flags);
        assertStores(read(record("a", "{}", "f", typed), "document.flags=7", "document.flags.header=f"), "{}", flags);
    }

    @Test
    void whatCannotBeStoredIsRefusedWithItsCause() {
        assertBad(record("a", "{}", "f", "4294967296"), "32 bits", "document.flags.header=f");
        assertBad(record("a", new byte[(20 << 20) + 1]), "20971521 bytes");
        assertBad(record("a", "[".repeat(100_001)), "levels of nesting");
        assertBad(record("a", "\uD800"), "surrogate");
        assertThat(read(record("a", new byte[20 << 20])).body.bytes()).hasSize(20 << 20);
    }
}
