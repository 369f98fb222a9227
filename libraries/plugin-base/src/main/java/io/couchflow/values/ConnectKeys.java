// SPDX-License-Identifier: Apache-2.0
package io.couchflow.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Takes the keys that converters make apart. */
public final class ConnectKeys {
    private ConnectKeys() {}

    /** The fields of a Struct or a Map, and null for anything else. A schema's default never replaces a null. */
    public static @Nullable Map<?, ?> fields(@Nullable Object value) {
        if (value instanceof Struct struct) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            for (Field field : struct.schema().fields()) {
                fields.put(
                        field.name(),
                        Unions.open(field.schema(), struct.getWithoutDefault(field.name()))
                                .value());
            }
            return fields;
        }
        return value instanceof Map<?, ?> map ? map : null;
    }

    /** Text, UTF-8 or an integer as text, and null for anything else. */
    public static @Nullable String text(@Nullable Object key) {
        if (key instanceof byte[] || key instanceof ByteBuffer) {
            try {
                // Strictly, or two binary keys could become one id.
                return UTF_8.newDecoder()
                        .decode(key instanceof ByteBuffer buffer ? buffer.duplicate() : ByteBuffer.wrap((byte[]) key))
                        .toString();
            } catch (CharacterCodingException binary) {
                return null;
            }
        }
        boolean integer = key instanceof Long || key instanceof Integer || key instanceof Short || key instanceof Byte;
        return key instanceof String || integer ? String.valueOf(key) : null;
    }
}
