// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.smt.FlattenSettings.Deletes;
import io.couchflow.smt.FlattenSettings.ValueFormat;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Column.Role;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.AsciiNames;
import io.couchflow.tables.flatten.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.sink.SinkRecord;

/** Rows and deletes as the values of records. */
final class RowValues {
    /** The fields that every row begins with. */
    private static final Schema NO_COLUMNS = start().optional().build();

    private record Built(int revision, Schema schema) {}

    /** By this name and parameter, Debezium's sink makes a column jsonb or JSON. Other sinks see a string. */
    private static final Schema NATIVE_JSON = SchemaBuilder.string()
            .name("io.debezium.data.Json")
            .parameter("__debezium.source.column.type", "JSONB")
            .optional()
            .build();

    private final Schema markSchema;
    private final boolean asciiNames;
    private final boolean asMaps;
    private final boolean deletesAsRows;
    private final Map<Table, Built> schemas = new HashMap<>();
    private final Set<Table> tablesWithADelete = new HashSet<>();
    private long lastMillis;

    RowValues(FlattenSettings settings) {
        asMaps = settings.valueFormat() == ValueFormat.MAP;
        deletesAsRows = settings.deletes() == Deletes.ROW;
        asciiNames = settings.columns().asciiNames();
        SchemaBuilder mark = SchemaBuilder.struct().name("io.couchflow.Mark").field(Column.ID, Schema.STRING_SCHEMA);
        Stream.of(Role.SYNCED_AT, Role.DELETED)
                .filter(settings.columns().system()::has)
                .forEach(role -> mark.field(role.columnName, schemaOf(role.kind)));
        markSchema = mark.build();
    }

    /** A JDBC sink leaves the columns that a record's schema lacks as they are, except in SQLite. */
    SchemaAndValue ofMark(String id) {
        return value(markSchema, put -> {
            put.accept(markSchema.field(Column.ID), id);
            put.accept(markSchema.field(Column.DELETED), true);
            Field syncedAt = markSchema.field(Role.SYNCED_AT.columnName);
            if (syncedAt != null) {
                put.accept(syncedAt, now());
            }
        });
    }

    private Instant now() {
        lastMillis = Math.max(lastMillis, System.currentTimeMillis());
        return Instant.ofEpochMilli(lastMillis);
    }

    /**
     * Debezium's sink fails on a tombstone without a schema if it has yet to make the table, so at a sink each table's
     * first tombstone has a schema. No other has: Confluent's sink would write them one by one, and at a source
     * JsonConverter would not write a true tombstone.
     */
    SchemaAndValue ofDelete(Table table, DocumentRecord change, ConnectRecord<?> record) {
        if (deletesAsRows) {
            return of(
                    new Row(
                            table,
                            change.key().id(),
                            DocumentRecord.header(record, RecordHeaders.REV),
                            Arrays.asList(new Object[table.columns().size()])),
                    true,
                    record);
        }
        return !asMaps && record instanceof SinkRecord && tablesWithADelete.add(table)
                ? new SchemaAndValue(NO_COLUMNS, null)
                : SchemaAndValue.NULL;
    }

    SchemaAndValue of(Row row, boolean deleted, ConnectRecord<?> record) {
        Schema schema = schemaOf(row.table());
        if (row.table().column(Role.SYNCED_AT) != null) {
            row.stamp(now());
        }
        return value(schema, put -> fill(schema, row, deleted, record, put));
    }

    private SchemaAndValue value(Schema schema, Consumer<BiConsumer<Field, Object>> filling) {
        if (asMaps) {
            Map<String, Object> map = new LinkedHashMap<>();
            filling.accept((field, value) -> map.put(field.name(), schemaless(value)));
            return new SchemaAndValue(null, map);
        }
        Struct struct = new Struct(schema);
        filling.accept((field, value) -> struct.put(field, logical(value)));
        return new SchemaAndValue(schema, struct);
    }

    private void fill(Schema schema, Row row, boolean deleted, ConnectRecord<?> record, BiConsumer<Field, Object> put) {
        List<Field> fields = schema.fields();
        put.accept(fields.get(0), row.id());
        if (row.rev() != null) {
            put.accept(fields.get(1), row.rev());
        }
        if (deletesAsRows) {
            put.accept(schema.field(Column.DELETED), deleted);
            if (record instanceof SinkRecord consumed) {
                put.accept(schema.field(Column.SEQUENCE), consumed.originalKafkaOffset());
            }
        }
        int next = firstColumn();
        List<Column> columns = row.table().columns();
        for (int i = 0; i < row.values().size(); i++) {
            if (isShown(columns.get(i))) {
                Object value = row.values().get(i);
                Field field = fields.get(next++);
                if (value != null) {
                    put.accept(field, value);
                }
            }
        }
    }

    private int firstColumn() {
        return NO_COLUMNS.fields().size() + (deletesAsRows ? 2 : 0);
    }

    /** Another sink of the same catalog may keep deleted rows, where this one has a {@code _deleted} of its own. */
    private boolean isShown(Column column) {
        return !deletesAsRows || column.role() != Role.DELETED;
    }

    /** Built anew only when the table changes, so sinks keep their batches. */
    private Schema schemaOf(Table table) {
        List<Column> columns = table.columns();
        Built built = schemas.get(table);
        if (built == null || built.revision() != table.revision()) {
            List<String> names = asciiNames
                    ? AsciiNames.of(columns)
                    : columns.stream().map(Column::name).toList();
            SchemaBuilder struct = start();
            if (deletesAsRows) {
                struct.field(Column.DELETED, Schema.BOOLEAN_SCHEMA)
                        .field(Column.SEQUENCE, Schema.OPTIONAL_INT64_SCHEMA);
            }
            columns.stream()
                    .filter(this::isShown)
                    .forEach(column -> struct.field(
                            names.get(column.position()),
                            column.role() == Role.RAW ? NATIVE_JSON : schemaOf(column.kind())));
            built = new Built(table.revision(), struct.build());
            schemas.put(table, built);
        }
        return built.schema();
    }

    /** Named, because Debezium's sink takes an unnamed schema with a field {@code op} for its own envelope. */
    private static SchemaBuilder start() {
        return SchemaBuilder.struct()
                .name("io.couchflow.Row")
                .field(Column.ID, Schema.STRING_SCHEMA)
                .field(Column.REV, Schema.OPTIONAL_STRING_SCHEMA);
    }

    private static Schema schemaOf(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> Schema.OPTIONAL_STRING_SCHEMA;
            case BOOLEAN -> Schema.OPTIONAL_BOOLEAN_SCHEMA;
            case NUMBER -> Schema.OPTIONAL_FLOAT64_SCHEMA;
            case BIGINT -> Schema.OPTIONAL_INT64_SCHEMA;
            // BigQuery refuses a column that has a scale and no precision.
            case DECIMAL ->
                Decimal.builder(kind.scale())
                        .parameter("connect.decimal.precision", String.valueOf(Kind.DECIMAL_DIGITS))
                        .optional()
                        .build();
            case DATE -> Date.builder().optional().build();
            case TIMESTAMP -> Timestamp.builder().optional().build();
        };
    }

    private static Object logical(Object value) {
        if (value instanceof LocalDate day) {
            return java.util.Date.from(day.atStartOfDay(ZoneOffset.UTC).toInstant());
        }
        return value instanceof Instant time ? java.util.Date.from(time) : value;
    }

    /** From a Struct, JsonConverter would write a decimal as base64 and a date as a count of days. */
    private static Object schemaless(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Temporal ? value.toString() : value;
    }
}
