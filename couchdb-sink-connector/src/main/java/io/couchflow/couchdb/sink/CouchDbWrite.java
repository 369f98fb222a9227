// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.json.Json;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.SinkWrite;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** What one record asks of a document. */
final class CouchDbWrite extends SinkWrite {
    /** A document's full name. */
    record Target(String database, String id) {
        @Override
        public String toString() {
            return Json.quote(id) + " in " + database;
        }
    }

    final Target target;
    final CouchDbTopicSettings settings;
    final boolean deletes;
    /** A JSON object without white space around it, and without {@code _id}, {@code _rev} or attachments. */
    final byte[] fields;

    final RecordAttachments attachments;

    CouchDbWrite(
            SinkRecord record,
            Target target,
            CouchDbTopicSettings settings,
            boolean deletes,
            byte[] fields,
            RecordAttachments attachments) {
        super(record, fields.length + attachments.bytes());
        this.target = target;
        this.settings = settings;
        this.deletes = deletes;
        this.fields = fields;
        this.attachments = attachments;
    }

    static BadRecordException refusal(Target target, @Nullable String reason) {
        return new BadRecordException("The document " + target + " cannot be stored. " + reason);
    }

    /** About what it adds to a request, with its {@code _id} and {@code _rev}. */
    long requestBytes() {
        return fields.length + attachments.bytes() + target.id().length() + 64;
    }

    @Override
    protected Object document() {
        return target;
    }

    @Override
    protected boolean replacesEverything() {
        return switch (settings.mode()) {
            case REPLACE -> deletes || !(attachments.keepsOthers() || attachments.hasStubs());
            case MERGE -> deletes;
            // Each record that an insert refuses is reported.
            case INSERT -> false;
        };
    }

    @Override
    protected boolean affectsLaterWrites() {
        return settings.mode() != CouchDbTopicSettings.Mode.REPLACE || attachments.changesAny();
    }
}
