// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.values.ConnectJson;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a record says of a document.
 *
 * @param json null for a tombstone
 * @param live null for a delete, with a body or without
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record DocumentRecord(
        RowKey key, byte @Nullable [] json, @Nullable Document live) {
    static DocumentRecord of(ConnectRecord<?> record, ColumnRules rules) {
        RowKey key = RecordKeys.of(record);
        String givenId = key == null ? null : key.documentId();
        byte[] json = record.value() == null
                ? null
                : ConnectJson.FOR_DOUBLES.of(record.valueSchema(), record.value(), givenId);
        Document document = json == null ? null : Document.parse(json, givenId, rules);
        return new DocumentRecord(
                key == null ? RecordKeys.of(document, record) : key,
                json,
                document == null || document.isDeleted() ? null : document);
    }

    static @Nullable String header(ConnectRecord<?> record, String name) {
        Header header = record.headers().lastWithName(name);
        if (header == null) {
            return null;
        }
        return header.value() instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(header.value());
    }
}
