// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import com.google.common.base.Utf8;
import io.couchflow.json.FieldPath;
import io.couchflow.json.JsonText;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.values.ConnectJson;
import io.couchflow.values.ConnectKeys;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads a part of a record, whether a converter made it or it is a piece of {@link JsonText}. */
public final class RecordValues {
    private RecordValues() {}

    public static @Nullable Object header(SinkRecord record, String name) {
        Header header = name.isEmpty() ? null : record.headers().lastWithName(name);
        return header == null ? null : header.value();
    }

    /** Whether one of Couchflow's sources made the record. */
    public static boolean isFromSource(SinkRecord record) {
        return record.headers().lastWithName(RecordHeaders.DATABASE) != null;
    }

    /** Whether an object has the member, with JSON's {@code true}. */
    public static boolean isTrue(JsonText object, String name) {
        JsonText member = object.member(name);
        return member != null && !member.isString() && "true".equals(member.scalar());
    }

    public static boolean isBytes(Object value) {
        return value instanceof byte[] || value instanceof ByteBuffer;
    }

    /** Bytes as they are, text in UTF-8, and anything else as JSON. */
    public static byte[] bytes(@Nullable Schema schema, Object value) {
        if (value instanceof JsonText json) {
            return json.bytes();
        }
        if (value instanceof String text) {
            utf8Length(text);
        }
        return ConnectJson.EXACT.of(schema, value, null);
    }

    /** Java would write half a surrogate pair as a question mark. */
    public static int utf8Length(String text) {
        try {
            return Utf8.encodedLength(text);
        } catch (IllegalArgumentException e) {
            throw new BadRecordException("A text holds half a surrogate pair, which UTF-8 cannot store.");
        }
    }

    /** The names in an object, Map or Struct, and null for anything else. */
    public static @Nullable Collection<?> names(@Nullable Object parent) {
        if (parent instanceof JsonText json) {
            return json.isObject() ? json.names() : null;
        }
        Map<?, ?> fields = ConnectKeys.fields(parent);
        return fields == null ? null : fields.keySet();
    }

    public static @Nullable Object field(@Nullable Object parent, Object name) {
        if (parent instanceof JsonText json) {
            return json.member(name.toString());
        }
        Map<?, ?> fields = ConnectKeys.fields(parent);
        return fields == null ? null : fields.get(name);
    }

    /** Null where the value is not JSON, or has nothing at the path. */
    public static @Nullable JsonText at(@Nullable Object value, FieldPath path) {
        JsonText json = value == null ? null : JsonText.parse(bytes(null, value));
        return json == null ? null : json.at(path);
    }

    /** A single value as text. The error begins with its description. */
    public static String text(Object value, String description) {
        String text;
        if (value instanceof JsonText json) {
            text = json.scalar();
        } else if (value instanceof Number || value instanceof Boolean) {
            text = value.toString();
        } else if (value instanceof Date date) {
            text = date.toInstant().toString();
        } else {
            text = ConnectKeys.text(value);
        }
        if (text == null) {
            throw new BadRecordException(description + " is not text, UTF-8, a number or a boolean.");
        }
        return text;
    }

    /** Gives a single value's text to a parser that refuses with an {@link IllegalArgumentException}. */
    public static <T> T parse(Object value, String description, Function<String, T> parser) {
        try {
            return parser.apply(text(value, description).strip());
        } catch (IllegalArgumentException e) {
            throw new BadRecordException(description + " cannot be used. " + e.getMessage());
        }
    }
}
