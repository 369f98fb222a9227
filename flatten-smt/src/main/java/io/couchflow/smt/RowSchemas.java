// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.tables.Column;
import io.couchflow.tables.Kind;
import io.couchflow.tables.Row;
import io.couchflow.tables.RowKey;
import io.couchflow.tables.Table;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;

/** Rows as Structs. A table's schema is built anew only when it gains a column, so sinks keep their batches. */
final class RowSchemas {
    /** Named, because Debezium's sink takes an unnamed schema with a field {@code op} for its own envelope. */
    private static final String VALUE_NAME = "io.couchflow.Row";

    static final Schema KEY = SchemaBuilder.struct()
            .name("io.couchflow.Key")
            .field(Column.ID, Schema.STRING_SCHEMA)
            .build();

    private static final int OWN_FIELDS = 2;

    private final Map<Table, Schema> schemas = new HashMap<>();

    static Struct key(RowKey key) {
        return new Struct(KEY).put(Column.ID, key.id());
    }

    Struct value(Row row) {
        Schema schema = schemas.get(row.table());
        if (schema == null
                || schema.fields().size() != OWN_FIELDS + row.values().size()) {
            schema = schemaOf(row.table());
            schemas.put(row.table(), schema);
        }
        List<Field> fields = schema.fields();
        Struct struct = new Struct(schema).put(fields.get(0), row.id()).put(fields.get(1), row.rev());
        for (int i = 0; i < row.values().size(); i++) {
            Object value = row.values().get(i);
            if (value != null) {
                struct.put(fields.get(OWN_FIELDS + i), toConnect(value));
            }
        }
        return struct;
    }

    private static Schema schemaOf(Table table) {
        SchemaBuilder struct = SchemaBuilder.struct()
                .name(VALUE_NAME)
                .field(Column.ID, Schema.STRING_SCHEMA)
                .field(Column.REV, Schema.OPTIONAL_STRING_SCHEMA);
        table.columns().forEach(column -> struct.field(column.name(), schemaOf(column.kind())));
        return struct.build();
    }

    private static Schema schemaOf(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> Schema.OPTIONAL_STRING_SCHEMA;
            case BOOLEAN -> Schema.OPTIONAL_BOOLEAN_SCHEMA;
            case NUMBER -> Schema.OPTIONAL_FLOAT64_SCHEMA;
            case BIGINT -> Schema.OPTIONAL_INT64_SCHEMA;
            case DECIMAL -> Decimal.builder(kind.scale()).optional().build();
            case DATE -> org.apache.kafka.connect.data.Date.builder().optional().build();
            case TIMESTAMP -> Timestamp.builder().optional().build();
        };
    }

    private static Object toConnect(Object value) {
        if (value instanceof LocalDate day) {
            return Date.from(day.atStartOfDay(ZoneOffset.UTC).toInstant());
        }
        return value instanceof Instant time ? Date.from(time) : value;
    }
}
