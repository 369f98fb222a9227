// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.values.ConnectKeys;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Finds which document a record is about. The key decides, because a tombstone has nothing else. */
final class RecordKeys {
    private RecordKeys() {}

    /** Null for a record without a key. */
    static @Nullable RowKey of(ConnectRecord<?> record) {
        if (record.key() == null) {
            return null;
        }
        String id = record.key() instanceof String text ? text : ConnectKeys.text(unwrap(record.key()));
        if (id == null) {
            throw new InputException(
                    "A record on " + Json.quote(record.topic()) + " has a key that is not an id. It must"
                            + " be text or an integer, or have one field, or have a field _id or id.");
        }
        return record.headers().lastWithName(RecordHeaders.SHARED) == null ? RowKey.of(id) : RowKey.ofShared(id);
    }

    static RowKey of(@Nullable Document document, ConnectRecord<?> record) {
        String id = document == null ? null : document.id();
        if (id == null) {
            throw new InputException("A record on " + Json.quote(record.topic()) + " has neither a key nor an _id.");
        }
        return RowKey.of(id);
    }

    private static @Nullable Object unwrap(Object key) {
        Map<?, ?> fields = ConnectKeys.fields(key);
        if (fields == null) {
            return key;
        }
        return fields.size() == 1
                ? fields.values().iterator().next()
                : fields.get(fields.containsKey("_id") ? "_id" : "id");
    }
}
