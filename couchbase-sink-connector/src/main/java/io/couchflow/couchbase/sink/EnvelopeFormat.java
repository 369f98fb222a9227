// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.RecordValues;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** {@code record.format=envelope}: the value is {@code {key, data: {data, flags}}}. */
final class EnvelopeFormat {
    private EnvelopeFormat() {}

    static RecordContent read(SchemaAndValue converted, CouchbaseTopicSettings settings) {
        Object envelope = open(converted, settings);
        Object data = RecordValues.field(envelope, "data");
        Collection<?> names = RecordValues.names(data);
        if (names == null || !names.contains("data")) {
            throw new BadRecordException("The envelope has no data.data.");
        }
        Object value = RecordValues.field(data, "data");
        Object flags = RecordValues.field(data, "flags");
        Body body = value == null
                ? null
                : body(value, flags == null ? flagsOf(value) : RecordValues.parse(flags, "data.flags", Flags::parse));
        return new RecordContent(RecordValues.field(envelope, "key"), body, path -> {
            JsonText inBody = body == null ? null : RecordValues.at(body.bytes(), path);
            return inBody == null ? RecordValues.at(envelope, path) : inBody;
        });
    }

    private static Object open(SchemaAndValue converted, CouchbaseTopicSettings settings) {
        Object value = converted.value();
        if (value instanceof Struct || value instanceof Map) {
            return value;
        }
        byte[] bytes = RecordValues.bytes(converted.schema(), value);
        JsonText json = JsonText.parse(bytes);
        if (json != null && json.isObject()) {
            return json;
        }
        if (RecordValues.isBytes(value)) {
            return settings.avro().decode(bytes);
        }
        throw new BadRecordException("The envelope is not a JSON object.");
    }

    private static Body body(Object value, int flags) {
        String text = asString(value);
        if (text == null) {
            return new Body(RecordValues.bytes(null, value), flags);
        }
        if (!Flags.sayJson(flags)) {
            return new Body(RecordValues.bytes(null, text), flags);
        }
        return new Body(
                value instanceof JsonText json ? json.bytes() : Json.write(out -> out.writeString(text)), flags);
    }

    private static int flagsOf(Object value) {
        if (RecordValues.isBytes(value)) {
            return Flags.BINARY;
        }
        return asString(value) == null ? Flags.JSON : Flags.TEXT;
    }

    private static @Nullable String asString(Object value) {
        if (value instanceof JsonText json) {
            return json.isString() ? json.scalar() : null;
        }
        return value instanceof String text ? text : null;
    }
}
