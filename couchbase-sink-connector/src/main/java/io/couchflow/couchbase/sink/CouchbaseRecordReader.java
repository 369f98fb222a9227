// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.errors.InputException;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.RecordReader;
import java.time.Instant;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads a record's id, body, flags and expiry. */
final class CouchbaseRecordReader extends RecordReader<CouchbaseTopicSettings, Keyspace, CouchbaseWrite> {
    private static final int MAX_BODY_BYTES = 20 << 20;

    private final CouchbaseSinkSettings.Mode mode;

    CouchbaseRecordReader(CouchbaseSinkSettings settings) {
        super(settings, CouchbaseTopicSettings::of, CouchbaseTopicSettings.COLLECTION);
        this.mode = settings.mode();
    }

    @Override
    protected CouchbaseWrite toWrite(
            SinkRecord record,
            @Nullable Object key,
            SchemaAndValue value,
            CouchbaseTopicSettings settings,
            Keyspace keyspace) {
        RecordContent content = content(record, key, value, settings);
        CouchbaseWrite.Target target =
                new CouchbaseWrite.Target(keyspace, settings.id().of(record, content.key(), content.fields()));
        Body body = content.body();
        if (body == null) {
            return new CouchbaseWrite(record, target, null, new Expiry.Never(), mode);
        }
        try {
            Expiry expiry = settings.expiry().of(record, content);
            Instant now = Instant.now();
            if (body.bytes().length > MAX_BODY_BYTES && !expiry.asOf(now).isOver(now)) {
                throw new BadRecordException("It has " + body.bytes().length + " bytes, and Couchbase takes 20 MiB.");
            }
            return new CouchbaseWrite(record, target, body, expiry, mode);
        } catch (BadRecordException | InputException e) {
            throw new BadRecordException("The document " + target + " cannot be stored. " + e.getMessage());
        }
    }

    private static RecordContent content(
            SinkRecord record, @Nullable Object key, SchemaAndValue value, CouchbaseTopicSettings settings) {
        if (value.value() == null) {
            return RecordContent.withoutFields(key, null);
        }
        return switch (settings.format()) {
            case DOCUMENT -> DocumentFormat.read(record, key, value, settings);
            case ENVELOPE -> EnvelopeFormat.read(value, settings);
        };
    }
}
