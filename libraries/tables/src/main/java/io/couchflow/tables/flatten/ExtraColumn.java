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

    /** The members come in the document's order. Nesting them keeps the text no longer than the document. */
    static String toJson(List<Member> members) {
        byte[] bytes = Json.write(json -> {
            List<Member> open = new ArrayList<>();
            json.writeStartObject();
            for (Member member : members) {
                enter(member.parent, open, json);
                json.writeFieldName(NulCharacters.inText(member.key));
                if (member.kind.equals(Kind.TEXT)) {
                    json.writeString(String.valueOf(member.value));
                } else {
                    json.writeRawValue(String.valueOf(member.value));
                }
            }
            enter(null, open, json);
            json.writeEndObject();
        });
        return new String(bytes, UTF_8);
    }

    /** Closes and opens objects until the writer stands in the given one. */
    private static void enter(@Nullable Member object, List<Member> open, JsonGenerator json) throws IOException {
        Deque<Member> toOpen = new ArrayDeque<>();
        Member shared = object;
        while (shared != null && !(shared.depth < open.size() && open.get(shared.depth) == shared)) {
            toOpen.push(shared);
            shared = shared.parent;
        }
        while (open.size() > (shared == null ? 0 : shared.depth + 1)) {
            open.remove(open.size() - 1);
            json.writeEndObject();
        }
        for (Member next : toOpen) {
            json.writeObjectFieldStart(NulCharacters.inText(next.key));
            open.add(next);
        }
    }
}
