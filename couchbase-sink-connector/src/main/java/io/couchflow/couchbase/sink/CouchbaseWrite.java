// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.json.Json;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.RecordValues;
import io.couchflow.sink.SinkWrite;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** One record on its way to a document. */
final class CouchbaseWrite extends SinkWrite {
    /** A document's full name. */
    record Target(Keyspace keyspace, String id) {
        private static final int MAX_ID_BYTES = 250;
        /** The SDK sends longer ones, and the server's refusal does not tell that the id is at fault. */
        private static final int MAX_ID_BYTES_IN_NAMED_COLLECTION = 246;

        Target {
            int bytes = RecordValues.utf8Length(id);
            int limit = keyspace.isDefault() ? MAX_ID_BYTES : MAX_ID_BYTES_IN_NAMED_COLLECTION;
            if (bytes > limit) {
                throw new BadRecordException("The id " + Json.quote(id) + " has " + bytes + " bytes, and " + keyspace
                        + " takes " + limit + ".");
            }
        }

        @Override
        public String toString() {
            return Json.quote(id) + " in " + keyspace;
        }
    }

    final Target target;
    /** Null to delete. */
    final @Nullable Body body;

    final Expiry expiry;
    private final CouchbaseSinkSettings.Mode mode;

    CouchbaseWrite(
            SinkRecord record, Target target, @Nullable Body body, Expiry expiry, CouchbaseSinkSettings.Mode mode) {
        super(record, body == null ? 0 : body.bytes().length);
        this.target = target;
        this.body = body;
        this.expiry = expiry;
        this.mode = mode;
    }

    @Override
    protected Object document() {
        return target;
    }

    /** An upsert that keeps the expiry depends on the last one that set or cleared it. */
    @Override
    protected boolean replacesEverything() {
        return mode == CouchbaseSinkSettings.Mode.UPSERT && !(expiry instanceof Expiry.Keep);
    }

    @Override
    protected boolean affectsLaterWrites() {
        return mode != CouchbaseSinkSettings.Mode.UPSERT;
    }
}
