// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.Document;
import io.couchflow.tables.Json;
import io.couchflow.tables.RecordHeaders;
import io.couchflow.tables.RowKey;
import io.couchflow.tables.TableException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Finds which document a record is about. The key decides, because a tombstone has nothing else. */
final class RecordKeys {
    private RecordKeys() {}

    /** Null for a record without a key. */
    static @Nullable RowKey of(ConnectRecord<?> record) {
        if (record.key() == null) {
            return null;
        }
        String id = text(unwrap(record.key()));
        if (id == null) {
            throw new TableException(
                    "A record on " + Json.quote(record.topic()) + " has a key that is not an id. It must"
                            + " be text or an integer, or have one field, or have a field _id or id.");
        }
        return record.headers().lastWithName(RecordHeaders.SHARED) == null ? RowKey.of(id) : RowKey.ofShared(id);
    }

    static RowKey of(@Nullable Document document, ConnectRecord<?> record) {
        String id = document == null ? null : document.id();
        if (id == null) {
            throw new TableException("A record on " + Json.quote(record.topic()) + " has neither a key nor an _id.");
        }
        return RowKey.of(id);
    }

    private static @Nullable Object unwrap(Object key) {
        if (key instanceof Struct struct) {
            Map<String, @Nullable Object> fields = new HashMap<>();
            struct.schema().fields().forEach(field -> fields.put(field.name(), struct.get(field)));
            return unwrap(fields);
        }
        if (key instanceof Map<?, ?> fields) {
            return fields.size() == 1
                    ? fields.values().iterator().next()
                    : fields.get(fields.containsKey("_id") ? "_id" : "id");
        }
        return key;
    }

    private static @Nullable String text(@Nullable Object key) {
        if (key instanceof byte[] bytes) {
            try {
                // Strictly, or two binary keys could become one id.
                return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            } catch (CharacterCodingException binary) {
                return null;
            }
        }
        boolean integer = key instanceof Long || key instanceof Integer || key instanceof Short || key instanceof Byte;
        return key instanceof String || integer ? String.valueOf(key) : null;
    }
}
