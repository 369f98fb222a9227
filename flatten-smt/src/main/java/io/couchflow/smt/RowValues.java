// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.smt.FlattenSettings.Deletes;
import io.couchflow.smt.FlattenSettings.ValueFormat;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.AsciiNames;
import io.couchflow.tables.flatten.Row;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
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
import org.jspecify.annotations.Nullable;

/** Rows and deletes as the values of records. */
final class RowValues {
    /** The fields that every row begins with. */
    private static final Schema NO_COLUMNS = start().optional().build();

    private record Built(int revision, Schema schema) {}

    private final boolean asciiNames;
    private final boolean asMaps;
    private final boolean deletesAsRows;
    private final Map<Table, Built> schemas = new HashMap<>();
    private final Set<Table> tablesWithADelete = new HashSet<>();

    RowValues(FlattenSettings settings) {
        asMaps = settings.valueFormat() == ValueFormat.MAP;
        deletesAsRows = settings.deletes() == Deletes.ROW;
        asciiNames = settings.columns().asciiNames();
    }

    /**
     * Debezium's sink fails on a tombstone without a schema if it has yet to make the table, so at a sink each table's
     * first tombstone has a schema. No other has: Confluent's sink would write them one by one, and at a source
     * JsonConverter would not write a true tombstone.
     */
    SchemaAndValue ofDelete(Table table, DocumentRecord change, ConnectRecord<?> record) {
        if (deletesAsRows) {
            return of(
                    new Row(table, change.key().id(), DocumentRecord.header(record, RecordHeaders.REV), List.of()),
                    true,
                    record);
        }
        return !asMaps && record instanceof SinkRecord && tablesWithADelete.add(table)
                ? new SchemaAndValue(NO_COLUMNS, null)
                : SchemaAndValue.NULL;
    }

    SchemaAndValue of(Row row, boolean deleted, ConnectRecord<?> record) {
        Schema schema = schemaOf(row.table());
        if (asMaps) {
            Map<String, Object> map = new LinkedHashMap<>();
            fill(schema, row, deleted, record, (field, value) -> map.put(field.name(), schemaless(value)));
            return new SchemaAndValue(null, map);
        }
        Struct struct = new Struct(schema);
        fill(schema, row, deleted, record, (field, value) -> struct.put(field, logical(value)));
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
        int first = firstColumn();
        List<@Nullable Object> values = row.values();
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            if (value != null) {
                put.accept(fields.get(first + i), value);
            }
        }
    }

    private int firstColumn() {
        return NO_COLUMNS.fields().size() + (deletesAsRows ? 2 : 0);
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
            columns.forEach(column -> struct.field(names.get(column.position()), schemaOf(column.kind())));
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
