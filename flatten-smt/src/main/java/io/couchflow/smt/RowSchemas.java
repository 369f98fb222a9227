// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.AsciiNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Timestamp;

/** The schemas of rows. A table's is built anew only when it gains a column, so sinks keep their batches. */
final class RowSchemas {
    /** The fields that every row begins with. */
    static final Schema NO_COLUMNS = start().optional().build();

    private final boolean asciiNames;
    private final Map<String, Schema> deleteFields;
    private final Map<Table, Schema> schemas = new HashMap<>();

    /** @param deleteFields the fields that stand between {@code rev} and the table's columns */
    RowSchemas(boolean asciiNames, Map<String, Schema> deleteFields) {
        this.asciiNames = asciiNames;
        this.deleteFields = deleteFields;
    }

    /** Where the table's columns begin among the fields. */
    int firstColumn() {
        return NO_COLUMNS.fields().size() + deleteFields.size();
    }

    Schema of(Table table) {
        List<Column> columns = table.columns();
        Schema schema = schemas.get(table);
        if (schema == null || schema.fields().size() != firstColumn() + columns.size()) {
            List<String> names = asciiNames
                    ? AsciiNames.of(columns)
                    : columns.stream().map(Column::name).toList();
            SchemaBuilder struct = start();
            deleteFields.forEach(struct::field);
            columns.forEach(column -> struct.field(names.get(column.position()), schemaOf(column.kind())));
            schema = struct.build();
            schemas.put(table, schema);
        }
        return schema;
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
}
