// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.Change;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The documents of one collection, in the order of the sequences that Sync Gateway gave them. */
interface SequenceIndex {
    /** Sync Gateway's flags for a record, as a decimal number. They have nothing to do with a document's KV flags. */
    String FLAGS_HEADER = "couchflow.sync.flags";

    /** Above any sequence, yet exact as a double, which is how SQL++ may take a number. */
    long END = (1L << 53) - 1;

    /** What Sync Gateway has noted of one document. */
    record Entry(String id, long seq, String rev, int flags) {
        private static final int DELETED = 1;

        /** Reads {@code _sync}. From version 4 on, a revision is an object in the documents that it has written. */
        static Entry of(String id, JsonTree sync) {
            String rev = sync.path("rev").isObject() ? sync.text("rev", "rev") : sync.text("rev");
            return new Entry(
                    id,
                    sync.path("sequence").value() instanceof Number seq ? seq.longValue() : 0,
                    rev,
                    sync.path("flags").value() instanceof Number flags ? flags.intValue() : 0);
        }

        boolean isDeleted() {
            return (flags & DELETED) != 0;
        }

        Change change(byte @Nullable [] json) {
            return new Change(id, rev, json, Long.toString(seq), Map.of(FLAGS_HEADER, Integer.toString(flags)), false);
        }
    }

    /** The first entries above one sequence and up to another. It shows every write that has committed. */
    List<Entry> scan(long after, long upTo, int limit) throws InterruptedException;

    /**
     * The current state of each entry's document, in order. That may be newer than the entry, and then has its own seq.
     *
     * @param maxBytes the list ends early with the change that passes this
     */
    List<Change> fetch(List<Entry> entries, long maxBytes) throws InterruptedException;

    /** The same entries, with each document as {@code {}}. */
    default SequenceIndex withoutBodies() {
        SequenceIndex whole = this;
        return new SequenceIndex() {
            @Override
            public List<Entry> scan(long after, long upTo, int limit) throws InterruptedException {
                return whole.scan(after, upTo, limit);
            }

            @Override
            public List<Change> fetch(List<Entry> entries, long maxBytes) {
                return entries.stream()
                        .map(entry -> entry.change(entry.isDeleted() ? null : "{}".getBytes(UTF_8)))
                        .toList();
            }
        };
    }
}
