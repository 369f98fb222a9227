// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.fasterxml.jackson.core.JsonParser;
import io.couchflow.errors.InputException;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.json.Json;
import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the bucket holds for an entry of the index.
 *
 * @param body null if the document is deleted or purged
 * @param xattr its {@code _sync}, where that is kept beside the body
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record StoredDocument(SequenceIndex.Entry indexed, byte @Nullable [] body, byte @Nullable [] xattr) {
    private static final String SYNC = "_sync";
    private static final Set<String> OWN_FIELDS = Set.of("_id", "_rev", SYNC);

    /** The document as the gateway shows it, with {@code _id} and {@code _rev}. What it cannot show is a tombstone. */
    Change change() {
        JsonText stored = parse(body);
        if (stored == null || !stored.isObject()) {
            return indexed.change(null);
        }
        JsonText sync = xattr == null ? stored.member(SYNC) : parse(xattr);
        if (sync == null) {
            return indexed.change(null);
        }
        SequenceIndex.Entry current;
        try (JsonParser parser = Json.FACTORY.createParser(sync.bytes())) {
            current = SequenceIndex.Entry.of(indexed.id(), JsonTree.read(parser));
        } catch (IOException notTheGateways) {
            return indexed.change(null);
        }
        // An app that copies a body from the gateway into the bucket brings its _cv along.
        return CurrentVersion.moveToHeader(
                current.change(current.isDeleted() ? null : named(stored.without(OWN_FIELDS), current)));
    }

    private @Nullable JsonText parse(byte @Nullable [] json) {
        try {
            return json == null ? null : JsonText.parse(json);
        } catch (InputException e) {
            throw ServerException.fatal("Cannot read the document " + Json.quote(indexed.id()) + ". " + e.getMessage());
        }
    }

    /** One object with the user's fields, byte for byte, and then the names. */
    private static byte[] named(byte[] fields, SequenceIndex.Entry entry) {
        byte[] names = Json.write(out -> {
            out.writeStartObject();
            out.writeStringField("_id", entry.id());
            out.writeStringField("_rev", entry.rev());
            out.writeEndObject();
        });
        if (fields.length == "{}".length()) {
            return names;
        }
        names[0] = ',';
        byte[] both = Arrays.copyOf(fields, fields.length - 1 + names.length);
        System.arraycopy(names, 0, both, fields.length - 1, names.length);
        return both;
    }
}
