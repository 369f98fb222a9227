// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.couchflow.json.Json;
import io.couchflow.tables.flatten.SearchDocument;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One item of a bulk request.
 *
 * @param id the document's id at the source, or for a delete as it is stored
 * @param document null for a delete
 * @param asText whether the body is the form that no mapping refuses
 */
@SuppressWarnings("ArrayRecordComponent") // actions are never compared
record BulkAction(String index, String id, @Nullable SearchDocument document, byte[] body, boolean asText) {
    private static final int LINE_BYTES = 150;

    static BulkAction delete(String index, String id) {
        return new BulkAction(index, id, null, new byte[0], false);
    }

    static Stream<BulkAction> deletes(String index, List<String> ids) {
        return ids.stream().map(id -> delete(index, id));
    }

    static BulkAction put(String index, SearchDocument document, Instant now) {
        document.stamp(now);
        BulkAction nested = new BulkAction(index, document.key().documentId(), document, document.nested(), false);
        return document.isTooDeep() ? nested.asText("nested too deeply") : nested;
    }

    BulkAction asText(String error) {
        return new BulkAction(index, id, document, requireNonNull(document).asText(error), true);
    }

    /** About what it adds to a request. */
    int bytes() {
        return LINE_BYTES + id.length() + body.length;
    }

    /** An equal version is accepted, so that a request may be sent again. */
    static byte[] request(List<BulkAction> actions, long version) {
        ByteArrayOutputStream lines = new ByteArrayOutputStream(
                actions.stream().mapToInt(BulkAction::bytes).sum());
        try (JsonGenerator json = Json.FACTORY.createGenerator(lines)) {
            json.setRootValueSeparator(null);
            for (BulkAction action : actions) {
                json.writeStartObject();
                json.writeObjectFieldStart(action.document == null ? "delete" : "index");
                json.writeStringField("_index", action.index);
                json.writeStringField(
                        "_id",
                        action.document == null
                                ? action.id
                                : action.document.key().id());
                json.writeNumberField("version", version);
                json.writeStringField("version_type", "external_gte");
                json.writeEndObject();
                json.writeEndObject();
                json.writeRaw('\n');
                if (action.document != null) {
                    json.flush();
                    lines.writeBytes(action.body);
                    lines.write('\n');
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return lines.toByteArray();
    }
}
