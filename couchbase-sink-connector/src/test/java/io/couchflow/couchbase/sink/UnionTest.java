// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static io.couchflow.couchbase.sink.Records.assertStores;
import static io.couchflow.couchbase.sink.Records.bytes;
import static io.couchflow.couchbase.sink.Records.read;
import static io.couchflow.couchbase.sink.Records.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unions of several types, as a schema registry's converter gives them. */
class UnionTest {
    private static final String AVRO = "io.confluent.connect.avro.Union";

    @ParameterizedTest
    @ValueSource(strings = {AVRO, "io.confluent.connect.json.OneOf"})
    void aUnionInADocumentIsItsBranch(String name) {
        Struct document = struct(
                "price", union(name).put("long", 7L),
                "at", union(name).put("array", List.of(Date.from(Instant.EPOCH))),
                "none", union(name));

        assertStores(read(record("k", document)), "{'price':7,'at':['1970-01-01T00:00:00Z'],'none':null}", Flags.JSON);
    }

    @Test
    void aStructOfAnotherNameKeepsItsFields() {
        assertStores(
                read(record("k", union("com.example.Union").put("long", 7L))),
                "{'long':7,'string':null,'bytes':null,'array':null}",
                Flags.JSON);
    }

    @Test
    void aKeyOrValueThatIsAUnionIsItsBranch() {
        Struct key = union(AVRO).put("long", 42L);

        CouchbaseWrite write = read(record(key, union(AVRO).put("string", "hello")));

        assertThat(write.target.id()).isEqualTo("42");
        assertStores(write, "hello", Flags.TEXT);
        assertThat(read(record(struct("id", key), null)).target.id()).isEqualTo("42");
    }

    @Test
    void anEnvelopesKeyBodyAndFlagsMayBeUnions() {
        Struct data = struct(
                "data",
                union(AVRO).put("bytes", bytes("{'n':1}")),
                "flags",
                union(AVRO).put("string", "json"));
        Struct envelope = struct("key", union(AVRO).put("string", "k"), "data", data);

        CouchbaseWrite write = read(record(null, envelope), "record.format=envelope");

        assertThat(write.target.id()).isEqualTo("k");
        assertStores(write, "{'n':1}", Flags.JSON);
    }

    private static Struct union(String name) {
        return new Struct(SchemaBuilder.struct()
                .name(name)
                .field("long", Schema.OPTIONAL_INT64_SCHEMA)
                .field("string", Schema.OPTIONAL_STRING_SCHEMA)
                .field("bytes", Schema.OPTIONAL_BYTES_SCHEMA)
                .field("array", SchemaBuilder.array(Timestamp.SCHEMA).optional().build())
                .build());
    }

    /** Names and Structs in turn. */
    private static Struct struct(Object... fields) {
        SchemaBuilder schema = SchemaBuilder.struct();
        for (int i = 0; i < fields.length; i += 2) {
            schema.field((String) fields[i], ((Struct) fields[i + 1]).schema());
        }
        Struct struct = new Struct(schema.build());
        for (int i = 0; i < fields.length; i += 2) {
            struct.put((String) fields[i], fields[i + 1]);
        }
        return struct;
    }
}
