// SPDX-License-Identifier: Apache-2.0
package io.couchflow.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.couchflow.json.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.jspecify.annotations.Nullable;

/** Gives any of Connect's values as JSON, so that one walker serves them all. Bytes and text stay as they are. */
public enum ConnectJson {
    /** Every decimal is a number, with all its digits. */
    EXACT,
    /** For a reader that takes fractions as doubles. */
    FOR_DOUBLES;

    /** Maps and Structs are walked by recursion. Converters refuse them long before this. */
    private static final int MAX_DEPTH = 3000;

    public byte[] of(@Nullable Schema schema, Object value, @Nullable String id) {
        if (value instanceof byte[] bytes) {
            return bytes;
        }
        if (value instanceof ByteBuffer buffer) {
            return toArray(buffer);
        }
        if (value instanceof String text) {
            return text.getBytes(UTF_8);
        }
        try {
            return Json.write(json -> write(json, schema, value, 0));
        } catch (IllegalArgumentException e) {
            throw Json.unreadable(id, String.valueOf(e.getMessage()));
        }
    }

    private void write(JsonGenerator json, @Nullable Schema schema, @Nullable Object value, int depth)
            throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException(
                    "nests deeper than " + MAX_DEPTH + " levels, the limit for Maps and Structs");
        }
        if (value instanceof Struct union && Unions.isUnion(union)) {
            SchemaAndValue branch = Unions.open(schema, union);
            write(json, branch.schema(), branch.value(), depth);
        } else if (value instanceof Struct struct) {
            json.writeStartObject();
            for (Field field : struct.schema().fields()) {
                json.writeFieldName(field.name());
                write(json, field.schema(), struct.getWithoutDefault(field.name()), depth + 1);
            }
            json.writeEndObject();
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(name(schema == null ? null : schema.keySchema(), entry.getKey()));
                write(json, schema == null ? null : schema.valueSchema(), entry.getValue(), depth + 1);
            }
            json.writeEndObject();
        } else if (value instanceof Collection<?> elements) {
            json.writeStartArray();
            for (Object element : elements) {
                write(json, schema == null ? null : schema.valueSchema(), element, depth + 1);
            }
            json.writeEndArray();
        } else {
            writeScalar(json, schema, value);
        }
    }

    private void writeScalar(JsonGenerator json, @Nullable Schema schema, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof String text) {
            json.writeString(text);
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof BigDecimal decimal && this == FOR_DOUBLES && !survivesAsNumber(decimal)) {
            json.writeString(decimal.toString());
        } else if (value instanceof Double || value instanceof Float) {
            // NaN and the infinities are written as text.
            json.writeNumber(Double.parseDouble(value.toString()));
        } else if (value instanceof Number number) {
            json.writeNumber(number.toString());
        } else if (value instanceof Date date) {
            json.writeString(iso(schema, date));
        } else if (value instanceof byte[] bytes) {
            json.writeBinary(bytes);
        } else if (value instanceof ByteBuffer buffer) {
            json.writeBinary(toArray(buffer));
        } else {
            throw new IllegalArgumentException(
                    "holds a " + value.getClass().getName() + ", which is none of Connect's types");
        }
    }

    /** A Map's key. The text that Java gives bytes and dates differs from one worker to the next. */
    private static String name(@Nullable Schema schema, @Nullable Object key) {
        if (key instanceof byte[] || key instanceof ByteBuffer) {
            return Base64.getEncoder().encodeToString(EXACT.of(schema, key, null));
        }
        return key instanceof Date date ? iso(schema, date) : String.valueOf(key);
    }

    private static byte[] toArray(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    /** A fraction becomes a double. One that would be rounded is kept as text, which a declared decimal takes too. */
    private static boolean survivesAsNumber(BigDecimal decimal) {
        double rounded = decimal.doubleValue();
        return decimal.scale() == 0
                || (Double.isFinite(rounded) && BigDecimal.valueOf(rounded).compareTo(decimal) == 0);
    }

    private static String iso(@Nullable Schema schema, Date date) {
        String logicalType = schema == null ? null : schema.name();
        OffsetDateTime time = date.toInstant().atOffset(ZoneOffset.UTC);
        if (org.apache.kafka.connect.data.Date.LOGICAL_NAME.equals(logicalType)) {
            return time.toLocalDate().toString();
        }
        return Time.LOGICAL_NAME.equals(logicalType)
                ? time.toLocalTime().toString()
                : time.toInstant().toString();
    }
}
