// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.couchflow.json.JsonText;
import io.couchflow.json.JsonTree;
import io.couchflow.sink.RecordValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ends of a document's revision tree. More than one live leaf is a conflict.
 *
 * @param live the winner first
 */
record Leaves(List<Leaf> live, boolean hasTombstone) {
    static final Leaves NONE = new Leaves(List.of(), false);

    /** As CouchDB picks the winner. It holds a hash of 32 digits as its 16 bytes. */
    private static final Comparator<Leaf> WINNER_FIRST = Comparator.comparingLong(Leaf::generation)
            .thenComparing(Leaf::hash, Arrays::compareUnsigned)
            .reversed();

    record Leaf(String rev, JsonText document) {
        private static final Set<String> METADATA = Set.of("_id", "_rev", "_revisions", "_attachments");

        JsonTree fields() {
            return JsonTree.parse(document.without(METADATA));
        }

        JsonTree attachments() {
            JsonText attachments = document.member("_attachments");
            return attachments == null ? new JsonTree(null) : JsonTree.parse(attachments.bytes());
        }

        /** Null unless the read asked for it. */
        @Nullable
        JsonText history() {
            return document.member("_revisions");
        }

        private long generation() {
            return Long.parseLong(rev.substring(0, rev.indexOf('-')));
        }

        private byte[] hash() {
            String hash = rev.substring(rev.indexOf('-') + 1);
            return hash.matches("\\p{XDigit}{32}") ? HexFormat.of().parseHex(hash) : hash.getBytes(UTF_8);
        }
    }

    static Leaves of(List<JsonText> revisions) {
        List<Leaf> live = new ArrayList<>(1);
        for (JsonText revision : revisions) {
            if (!RecordValues.isTrue(revision, "_deleted")) {
                live.add(new Leaf(
                        requireNonNull(requireNonNull(revision.member("_rev")).scalar()), revision));
            }
        }
        live.sort(WINNER_FIRST);
        return new Leaves(live, live.size() < revisions.size());
    }
}
