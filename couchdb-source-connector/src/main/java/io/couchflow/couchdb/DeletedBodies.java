// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.JsonText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what deleted documents last held. */
final class DeletedBodies {
    private static final Set<String> STUB_FIELDS = Set.of("_id", "_rev", "_deleted");

    private DeletedBodies() {}

    /**
     * For each delete its own body, if it was written with one; or else the revision before it, until compaction
     * removes that; or else the bare stub. Each has {@code "_deleted":true}.
     */
    static Map<String, byte[]> of(Revisions revisions, List<ChangeRow> rows, RequestLimits limits)
            throws InterruptedException {
        Map<String, byte[]> bodies = new HashMap<>();
        Map<String, String> bare = new HashMap<>();
        for (ChangeRow row : rows) {
            byte[] json = row.change().json();
            if (row.deleted() && json != null) {
                bodies.put(row.id(), json);
                if (row.change().rev() != null
                        && STUB_FIELDS.containsAll(JsonText.of(json).names())) {
                    bare.put(row.id(), row.change().rev());
                }
            }
        }
        revisions
                .bodies(revisions.parents(bare, limits), false, limits)
                .forEach((id, body) -> bodies.put(id, markDeleted(body)));
        return bodies;
    }

    private static byte[] markDeleted(byte[] body) {
        return ("{\"_deleted\":true," + new String(body, 1, body.length - 1, UTF_8)).getBytes(UTF_8);
    }
}
