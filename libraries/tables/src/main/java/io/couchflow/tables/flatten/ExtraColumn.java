// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.NulCharacters;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the {@code _extra} column: the document, with only the values that have no column. */
final class ExtraColumn {
    private ExtraColumn() {}

    /** The values come in the document's order. Nesting them keeps the text no longer than the document. */
    static String toJson(List<Document.Unplaced> values) {
        byte[] bytes = Json.write(json -> {
            List<KnownPath> open = new ArrayList<>();
            json.writeStartObject();
            for (Document.Unplaced value : values) {
                enter(value.path().parent, open, json);
                json.writeFieldName(NulCharacters.inText(value.path().key));
                if (value.kind().equals(Kind.TEXT)) {
                    json.writeString(String.valueOf(value.value()));
                } else {
                    json.writeRawValue(String.valueOf(value.value()));
                }
            }
            enter(null, open, json);
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
    }

    /** Closes and opens objects until the writer stands in the given one. */
    private static void enter(@Nullable KnownPath object, List<KnownPath> open, JsonGenerator json) throws IOException {
        Deque<KnownPath> toOpen = new ArrayDeque<>();
        KnownPath shared = object;
        while (shared != null
                && shared.depth > 0
                && !(shared.depth <= open.size() && open.get(shared.depth - 1) == shared)) {
            toOpen.push(shared);
            shared = shared.parent;
        }
        while (open.size() > (shared == null ? 0 : shared.depth)) {
            open.remove(open.size() - 1);
            json.writeEndObject();
        }
        for (KnownPath next : toOpen) {
            json.writeObjectFieldStart(NulCharacters.inText(next.key));
            open.add(next);
        }
    }
}
