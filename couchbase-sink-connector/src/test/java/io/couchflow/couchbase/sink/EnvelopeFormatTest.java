// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.assertBad;
import static io.couchflow.couchbase.sink.Records.assertStores;
import static io.couchflow.couchbase.sink.Records.bytes;
import static io.couchflow.couchbase.sink.Records.json;
import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeFormatTest {
    private static final String ENVELOPE = "record.format=Envelope";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'data':{'n':1.10,'b':9007199254740993},'flags':33554432} | {'n':1.10,'b':9007199254740993} | 33554432
            {'data':'say \\'é\\'','flags':67108864}                    | say 'é'                         | 67108864
            {'data':'quoted','flags':33554432}                        | 'quoted'                        | 33554432
            {'data':1e400,'flags':67108864}                           | 1e400                           | 67108864
            {'flags':3735928559,'data':'raw'}                         | raw                             | -559038737
            {'data':[1]}                                              | [1]                             | 33554432
            {'data':'plain'}                                          | plain                           | 67108864
            """)
    void theBodyIsStoredUnderItsFlags(String data, String stored, int flags) {
        String envelope = "{'key':'k','data':" + data + "}";
        assertStores(read(record(null, bytes(envelope)), ENVELOPE), stored, flags);
        assertStores(read(record(null, json(envelope)), ENVELOPE), stored, flags);
    }

    @Test
    void aStructKeepsItsBytesAndMayHaveANumberForAKey() {
        Schema data = SchemaBuilder.struct()
                .field("data", Schema.OPTIONAL_BYTES_SCHEMA)
                .field("flags", Schema.INT32_SCHEMA)
                .build();
        Struct envelope = new Struct(SchemaBuilder.struct()
                        .field("key", Schema.INT64_SCHEMA)
                        .field("data", data)
                        .build())
                .put("key", 42L)
                .put(
                        "data",
                        new Struct(data)
                                .put("data", ByteBuffer.wrap(new byte[] {0, -1}))
                                .put("flags", Flags.BINARY));

        CouchbaseWrite write = read(record("ignored", envelope), ENVELOPE);

        assertThat(write.target.id()).isEqualTo("42");
        assertThat(write.body.isSameAs(new Body(new byte[] {0, -1}, Flags.BINARY)))
                .isTrue();
    }

    @Test
    void aMapGivesTheSameAsItsJson() {
        assertStores(
                read(record(null, Map.of("key", "k", "data", Map.of("data", "x", "flags", 33554432L))), ENVELOPE),
                "'x'",
                Flags.JSON);
        assertStores(
                read(record(null, Map.of("key", "k", "data", Map.of("data", Map.of("n", 1)))), ENVELOPE),
                "{'n':1}",
                Flags.JSON);
    }

    @Test
    void plainAvroIsDecoded() {
        // The key "k", the union's first branch, the bytes "{}", and 0x02000000 as a zigzag varint.
        CouchbaseWrite write = read(record(null, hex("026b 00 047b7d 80808020")), ENVELOPE);
        assertThat(write.target.id()).isEqualTo("k");
        assertStores(write, "{}", Flags.JSON);
    }

    @Test
    void plainAvroMayHaveAnotherSchema() {
        String schema = json("envelope.avro.schema={'type':'record','name':'e','fields':[{'name':'key','type':'long'},"
                + "{'name':'time','type':'long'},{'name':'data','type':{'type':'record','name':'d','fields':["
                + "{'name':'data','type':'string'},{'name':'flags','type':'int'}]}}]}");
        CouchbaseWrite write = read(
                record(null, hex("54 14 046869 0e")),
                ENVELOPE,
                schema,
                "ttl=1s",
                "ttl.origin.field=time",
                "ttl.origin.unit=days");
        assertThat(write.target.id()).isEqualTo("42");
        assertStores(write, "hi", 7);
        assertThat(write.expiry).isEqualTo(new Expiry.At(Instant.ofEpochSecond(864_001)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "026b 00 047b",
                "026b 00 047b7d 02 00",
                "0000000001 026b00047b7d02",
                "02ff 00 00 02",
                "e0ffffff0f 6b",
                "026b 00 e0ffffff0f"
            })
    void brokenAvroIsABadRecord(String bytes) {
        assertBad(record(null, hex(bytes)), "neither a JSON object nor plain Avro", ENVELOPE);
    }

    @Test
    void aTombstoneDeletesByTheRecordsKeyAndNullDataByTheEnvelopes() {
        for (SinkRecord record : List.of(
                record("k", null),
                record("other", bytes("{'key':'k','data':{'data':null,'flags':0}}")),
                record("other", hex("026b 02 00")))) {
            CouchbaseWrite write = read(record, ENVELOPE);
            assertThat(write.target.id()).isEqualTo("k");
            assertThat(write.body).isNull();
        }
    }

    @Test
    void nullDataDeletesThoughItsSchemaHasADefault() {
        Schema data = SchemaBuilder.struct()
                .field(
                        "data",
                        SchemaBuilder.bytes()
                                .optional()
                                .defaultValue(new byte[0])
                                .build())
                .build();
        CouchbaseWrite write = read(record(null, Map.of("key", "k", "data", new Struct(data))), ENVELOPE);
        assertThat(write.body).isNull();
    }

    @Test
    void aJsonStringKeepsAnEscapeThatTextCouldNotHold() {
        String envelope = "{'key':'k','data':{'data':'\\ud800','flags':33554432}}";
        assertStores(read(record(null, bytes(envelope)), ENVELOPE), "'\\ud800'", Flags.JSON);
    }

    @Test
    void anIncompleteEnvelopeIsABadRecord() {
        assertBad(record("k", bytes("{'data':{'data':1}}")), "${key} is missing", ENVELOPE);
        assertBad(record("k", bytes("{'key':'k','data':{'flags':0}}")), "no data.data", ENVELOPE);
        assertBad(record("k", bytes("{'key':'k','data':{'data':1,'flags':1.5}}")), "data.flags", ENVELOPE);
        assertBad(record("k", "[]"), "not a JSON object", ENVELOPE);
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
