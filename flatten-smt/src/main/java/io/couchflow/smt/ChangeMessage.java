// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.tables.flatten.Document;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;

/** A change as one JSON message, for a BigQuery subscription to Pub/Sub. */
record ChangeMessage(KeyFormat keyFormat) implements CatalogTransform.Started {
    /** Pub/Sub takes requests of 10 MB. The rest is for the key's attribute, the topic's path and the framing. */
    static final int MAX_BYTES = 10_000_000 - 2000;

    /** Keeps the topic, by which the Pub/Sub sink tracks what it has yet to flush. */
    @Override
    public <R extends ConnectRecord<R>> R apply(R record) {
        if (!(record instanceof SinkRecord consumed)) {
            throw new InputException(FlattenSettings.VALUE_FORMAT + "=message belongs on a sink connector: a message's"
                    + " sequence is its offset in Kafka.");
        }
        DocumentRecord change = DocumentRecord.of(record);
        byte[] body = change.json();
        byte[] document = body == null
                        || Document.identify(body, change.key().documentId()).isDeleted()
                ? null
                : body;
        byte[] message = Json.write(json -> {
            json.writeStartObject();
            json.writeStringField("topic", consumed.originalTopic());
            json.writeStringField("id", change.key().full());
            // A source's own sequences cannot be compared.
            json.writeNumberField("sequence", consumed.originalKafkaOffset());
            json.writeStringField("source_sequence", DocumentRecord.header(record, RecordHeaders.SEQ));
            json.writeBooleanField("deleted", document == null);
            // A subscription takes an object for a nested record, and JSON only as a string.
            json.writeStringField("data", document == null ? null : new String(document, UTF_8));
            json.writeEndObject();
        });
        if (message.length > MAX_BYTES) {
            // Google's sink would fail only in flush(), where Connect rewinds and tries again for ever.
            throw new InputException("The document " + Json.quote(change.key().full()) + " needs a message of "
                    + message.length + " bytes, and Pub/Sub takes " + MAX_BYTES + ". Make it smaller with a transform"
                    + " before this one, or set it aside with errors.tolerance=all and a dead-letter topic.");
        }
        return keyFormat.record(
                record, record.topic(), change.key().id(), new SchemaAndValue(Schema.BYTES_SCHEMA, message));
    }
}
