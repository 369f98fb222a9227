// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.Iterables;
import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import io.couchflow.sink.BadRecordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The revisions that bring a stored document closer to its record. There are none if it is there already.
 *
 * @param revisions each as {@code _bulk_docs} takes it
 * @param completes whether nothing is left to do once they are stored
 */
record Edit(List<byte[]> revisions, boolean completes) {
    private static final Edit NONE = new Edit(List.of(), true);

    /** @throws BadRecordException if the record cannot be applied to what is stored */
    static Edit of(CouchDbWrite write, Leaves stored, TargetDatabase database) throws InterruptedException {
        return write.deletes
                ? delete(write, stored.live())
                : put(write, Iterables.getFirst(stored.live(), null), database);
    }

    long bytes() {
        return revisions.stream().mapToLong(revision -> revision.length).sum();
    }

    /** The losers go first, or readers would see one of them win, for good if its deletion were refused. */
    private static Edit delete(CouchDbWrite write, List<Leaves.Leaf> live) {
        List<byte[]> tombstones = new ArrayList<>();
        for (Leaves.Leaf leaf : live.size() > 1 ? live.subList(1, live.size()) : live) {
            tombstones.add(revision(write, leaf, Map.of(), write.fields));
        }
        return new Edit(tombstones, live.size() <= 1);
    }

    /** A child of the winner wins too. The losers stay, since they are edits that the application may yet merge. */
    private static Edit put(CouchDbWrite write, Leaves.@Nullable Leaf winner, TargetDatabase database)
            throws InterruptedException {
        CouchDbTopicSettings.Mode mode = write.settings.mode();
        JsonTree storedFields = winner == null ? new JsonTree(null) : winner.fields();
        JsonTree storedAttachments = winner == null ? new JsonTree(null) : winner.attachments();
        byte[] fields = mode == CouchDbTopicSettings.Mode.MERGE
                ? new JsonTree(FieldTrees.merge(
                                storedFields.value(),
                                requireNonNull(JsonTree.parse(write.fields).value())))
                        .toJson()
                : write.fields;
        Map<String, Map<String, Object>> attachments = write.attachments.applyTo(
                storedAttachments,
                name -> database.attachment(
                        write.target.id(), requireNonNull(winner).rev(), name));
        if (winner != null) {
            if (RecordAttachments.areUnchanged(attachments, storedAttachments)
                    && FieldTrees.same(JsonTree.parse(fields).value(), storedFields.value())) {
                return NONE;
            }
            if (mode == CouchDbTopicSettings.Mode.INSERT) {
                throw new BadRecordException(
                        "Another body has that id, and " + CouchDbTopicSettings.MODE + " is insert.");
            }
        }
        return new Edit(List.of(revision(write, winner, attachments, fields)), true);
    }

    /** The fields are spliced in as bytes, so that no number or escape is rewritten. */
    private static byte[] revision(
            CouchDbWrite write, Leaves.@Nullable Leaf parent, Map<String, ?> attachments, byte[] fields) {
        byte[] metadata = Json.write(json -> {
            json.writeStartObject();
            json.writeStringField("_id", write.target.id());
            if (parent != null) {
                writeParent(parent, json);
            }
            if (write.deletes) {
                json.writeBooleanField("_deleted", true);
            }
            if (!attachments.isEmpty()) {
                json.writeFieldName("_attachments");
                JSON.std.write(attachments, json);
            }
            json.writeEndObject();
        });
        if (fields.length == "{}".length()) {
            return metadata;
        }
        byte[] joined = Arrays.copyOf(metadata, metadata.length + fields.length - 1);
        joined[metadata.length - 1] = ',';
        System.arraycopy(fields, 1, joined, metadata.length, fields.length - 1);
        return joined;
    }

    /**
     * A replica that lacks a document takes a revision on any parent. Given only the parent's {@code _rev}, it would
     * later take an ancestor from another replica for a conflicting leaf, which would outlive a delete.
     */
    private static void writeParent(Leaves.Leaf parent, JsonGenerator json) throws IOException {
        json.writeStringField("_rev", parent.rev());
        JsonText history = parent.history();
        if (history != null) {
            json.writeFieldName("_revisions");
            json.writeRawValue(new String(history.bytes(), UTF_8));
        }
    }
}
