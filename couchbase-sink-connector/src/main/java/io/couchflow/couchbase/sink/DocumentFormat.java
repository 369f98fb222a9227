// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.json.JsonText;
import io.couchflow.sink.RecordValues;
import java.util.Set;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** {@code record.format=document}: the value is the document. */
final class DocumentFormat {
    /** From version 4 on, Sync Gateway names a revision in {@code _cv} as well. */
    private static final Set<String> IDENTITY = Set.of("_id", "_rev", "_cv");

    private DocumentFormat() {}

    static RecordContent read(
            SinkRecord record, @Nullable Object key, SchemaAndValue value, CouchbaseTopicSettings settings) {
        byte[] bytes = RecordValues.bytes(value.schema(), value.value());
        JsonText json = JsonText.parse(bytes);
        if (json == null) {
            int flags = flags(record, settings, value.value() instanceof String ? Flags.TEXT : Flags.BINARY);
            return RecordContent.withoutFields(key, new Body(bytes, flags));
        }
        if (RecordValues.isFromSource(record)) {
            // A source can be told to send the last body of a deleted document in place of a tombstone.
            if (RecordValues.isTrue(json, "_deleted")) {
                return new RecordContent(key, null, json::at);
            }
            bytes = settings.keepsIdAndRev() ? bytes : json.without(IDENTITY);
        }
        return new RecordContent(key, new Body(bytes, flags(record, settings, Flags.JSON)), json::at);
    }

    private static int flags(SinkRecord record, CouchbaseTopicSettings settings, int ofContent) {
        Object header = RecordValues.header(record, settings.flagsHeader());
        return header == null
                ? requireNonNullElse(settings.flags(), ofContent)
                : RecordValues.parse(header, "The header of " + CouchbaseTopicSettings.FLAGS_HEADER, Flags::parse);
    }
}
