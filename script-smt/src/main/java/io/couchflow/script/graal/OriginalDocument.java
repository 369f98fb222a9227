// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import io.couchflow.errors.InputException;
import io.couchflow.javascript.IndexedJson;
import io.couchflow.json.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A document as it came, checked. */
public final class OriginalDocument {
    final IndexedJson json;
    private final @Nullable String givenId;

    public OriginalDocument(@Nullable String id, byte[] json) {
        this.givenId = id;
        try {
            IndexedJson indexed = IndexedJson.of(json);
            if (indexed == null) {
                throw unreadable(id, "is not one JSON object");
            }
            this.json = indexed;
        } catch (IOException e) {
            throw unreadable(id, Json.fault(e));
        }
    }

    private static InputException unreadable(@Nullable String id, String fault) {
        return new InputException("The script cannot run on " + describe(id) + ", which " + fault + ".");
    }

    @Nullable
    public String id() {
        int own = json.field("_id");
        return givenId == null && own != IndexedJson.NONE && json.type(own) == IndexedJson.Type.STRING
                ? json.text(own)
                : givenId;
    }

    public boolean isDeleted() {
        int deleted = json.field("_deleted");
        return deleted != IndexedJson.NONE && json.type(deleted) == IndexedJson.Type.TRUE;
    }

    public static String describe(@Nullable String id) {
        return id == null ? "a document without an id" : "the document " + Json.quote(id);
    }
}
