// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.catalog.Column;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** The forms that sinks want a row's key in. */
enum KeyFormat {
    STRUCT,
    /** A JDBC sink makes it a binary column, the only key that it makes exact in MySQL. */
    STRUCT_BYTES,
    STRING,
    BYTES;

    private static final Schema TEXT_KEY = struct(Schema.STRING_SCHEMA);
    private static final Field TEXT_ID = TEXT_KEY.field(Column.ID);
    /** Without a length, Debezium's sink makes a BLOB, which MySQL cannot key on. */
    private static final Schema BINARY_KEY = struct(SchemaBuilder.bytes()
            .parameter("__debezium.source.column.type", "VARBINARY")
            .parameter("__debezium.source.column.length", "512")
            .build());

    /** The record that takes the place of the given one. */
    <R extends ConnectRecord<R>> R record(R given, String topic, String id, SchemaAndValue value) {
        SchemaAndValue key = switch (this) {
            case STRUCT -> new SchemaAndValue(TEXT_KEY, new Struct(TEXT_KEY).put(TEXT_ID, id));
            case STRUCT_BYTES ->
                new SchemaAndValue(BINARY_KEY, new Struct(BINARY_KEY).put(Column.ID, id.getBytes(UTF_8)));
            case STRING -> new SchemaAndValue(Schema.STRING_SCHEMA, id);
            case BYTES -> new SchemaAndValue(Schema.BYTES_SCHEMA, id.getBytes(UTF_8));
        };
        return given.newRecord(
                topic,
                given.kafkaPartition(),
                key.schema(),
                key.value(),
                value.schema(),
                value.value(),
                given.timestamp());
    }

    private static Schema struct(Schema id) {
        return SchemaBuilder.struct()
                .name("io.couchflow.Key")
                .field(Column.ID, id)
                .build();
    }
}
