// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.Redactor;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.values.ConnectJson;
import io.couchflow.values.ConnectKeys;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The document that a record is about. The key decides which, because a tombstone has nothing else.
 *
 * @param json null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record DocumentRecord(RowKey key, byte @Nullable [] json) {
    static DocumentRecord of(ConnectRecord<?> record) {
        return of(record, ConnectJson.FOR_DOUBLES);
    }

    static DocumentRecord of(ConnectRecord<?> record, ConnectJson numbers) {
        RowKey key = record.key() == null ? null : keyOf(record);
        byte[] json = record.value() == null
                ? null
                : numbers.of(record.valueSchema(), record.value(), key == null ? null : key.documentId());
        if (key != null) {
            return new DocumentRecord(key, json);
        }
        String id = json == null ? null : Document.identify(json, null).id();
        if (id == null) {
            throw new InputException("A record on " + Json.quote(record.topic()) + " has neither a key nor an _id.");
        }
        return new DocumentRecord(RowKey.of(id), json);
    }

    private static RowKey keyOf(ConnectRecord<?> record) {
        String id = record.key() instanceof String text ? text : ConnectKeys.text(unwrap(record.key()));
        if (id == null) {
            throw new InputException(
                    "A record on " + Json.quote(record.topic()) + " has a key that is not an id. It must"
                            + " be text or an integer, or have one field, or have a field _id or id.");
        }
        return record.headers().lastWithName(RecordHeaders.SHARED) == null ? RowKey.of(id) : RowKey.ofShared(id);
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

    /** Refuses a second mask, and says whether the document is masked once the redactor has had it. */
    static boolean checkMaskedOnce(ConnectRecord<?> record, Redactor redactor) {
        boolean already = RecordHeaders.MASKED.equals(header(record, RecordHeaders.REDACTED));
        if (already && redactor.hasMasks()) {
            throw new TaskFailure(
                    "The source has masked these documents already, and a hash of a hash would join nothing. Give "
                            + TableSettings.MASK + " to the source alone.",
                    null);
        }
        return already || redactor.hasMasks();
    }

    static @Nullable String header(ConnectRecord<?> record, String name) {
        Header header = record.headers().lastWithName(name);
        if (header == null) {
            return null;
        }
        return header.value() instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(header.value());
    }
}
