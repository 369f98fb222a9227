// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.json.FieldPath;
import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.sink.BadRecordException;
import io.couchflow.sink.RecordReader;
import io.couchflow.sink.RecordValues;
import io.couchflow.values.ConnectKeys;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Reads a record's database, id, fields and attachments. */
final class CouchDbRecordReader extends RecordReader<CouchDbTopicSettings, String, CouchDbWrite> {
    private static final byte[] NO_FIELDS = {'{', '}'};

    /** What describes a revision where the record came from, and what the sink writes itself. */
    private static final Set<String> METADATA = Set.of(
            "_id",
            "_rev",
            "_revisions",
            "_revs_info",
            "_conflicts",
            "_deleted_conflicts",
            "_local_seq",
            "_cv",
            "_deleted",
            "_attachments");

    CouchDbRecordReader(CouchDbSinkSettings settings) {
        super(settings, CouchDbTopicSettings::of, CouchDbTopicSettings.DATABASE);
    }

    static String adviceOnTopic(String topic) {
        return " Set " + CouchDbTopicSettings.DATABASE + "[" + topic + "].";
    }

    @Override
    protected CouchDbWrite toWrite(
            SinkRecord record,
            @Nullable Object key,
            SchemaAndValue value,
            CouchDbTopicSettings settings,
            String destination) {
        JsonText json =
                value.value() == null ? null : JsonText.parse(RecordValues.bytes(value.schema(), value.value()));
        if (value.value() != null && (json == null || !json.isObject())) {
            throw new BadRecordException(
                    "The value is not a JSON object. Avro from a schema registry needs that registry's converter.");
        }
        Function<FieldPath, @Nullable JsonText> lookup = path -> json == null ? null : json.at(path);
        String database = settings.recordsChooseDatabase() ? settings.database().of(record, key, lookup) : destination;
        checkDatabase(database, record.topic(), settings);
        CouchDbWrite.Target target =
                new CouchDbWrite.Target(database, settings.id().of(record, documentKey(record, key, settings), lookup));
        try {
            checkId(target.id(), settings);
            if (json == null) {
                return new CouchDbWrite(record, target, settings, true, NO_FIELDS, RecordAttachments.NONE);
            }
            byte[] fields = json.without(METADATA);
            StorableNumbers.check(fields, settings.roundsNumbers());
            boolean deletes = RecordValues.isTrue(json, "_deleted");
            RecordAttachments attachments = deletes
                    ? RecordAttachments.NONE
                    : RecordAttachments.of(json.member("_attachments"), keepsAttachments(record, json, settings));
            return new CouchDbWrite(record, target, settings, deletes, fields, attachments);
        } catch (BadRecordException e) {
            throw CouchDbWrite.refusal(target, e.getMessage());
        }
    }

    /** Where a source's databases share a topic, a key is {@code database:id}. Parted again, they need only the id. */
    private static @Nullable Object documentKey(
            SinkRecord record, @Nullable Object key, CouchDbTopicSettings settings) {
        boolean parted = RecordValues.header(record, RecordHeaders.SHARED) != null
                && settings.database().placeholders().contains("headers." + RecordHeaders.DATABASE);
        String text = parted ? ConnectKeys.text(key) : null;
        return text == null ? key : text.substring(text.indexOf(':') + 1);
    }

    /** A source's document lists all its attachments, so one that it does not mention has been removed. */
    private static boolean keepsAttachments(SinkRecord record, JsonText json, CouchDbTopicSettings settings) {
        return switch (settings.keepAttachments()) {
            case TRUE -> true;
            case FALSE -> false;
            case AUTO ->
                settings.mode() == CouchDbTopicSettings.Mode.MERGE
                        || !(RecordValues.isFromSource(record) && json.names().contains("_rev"));
        };
    }

    private static void checkDatabase(String database, String topic, CouchDbTopicSettings settings) {
        // A document in _users or _replicator makes a login or starts a replication.
        Optional<String> problem =
                database.startsWith("_") && !settings.databaseText().startsWith("_")
                        ? Optional.of("A placeholder cannot choose the system database " + Json.quote(database) + ".")
                        : CouchDbConnectionSettings.problemWithName(database);
        if (problem.isPresent()) {
            throw settings.recordsChooseDatabase()
                    ? new BadRecordException(problem.get())
                    : new ConfigException(problem.get() + adviceOnTopic(topic));
        }
    }

    private static void checkId(String id, CouchDbTopicSettings settings) {
        RecordValues.utf8Length(id);
        if (id.startsWith("_") && !id.startsWith("_design/")) {
            throw new BadRecordException("Only a design document's id may begin with an underscore.");
        }
        if (id.startsWith("_design/") && !settings.writesDesignDocs()) {
            throw new BadRecordException(
                    "A design document is code. To allow it, set " + CouchDbTopicSettings.DESIGN_DOCS + "=true.");
        }
    }
}
