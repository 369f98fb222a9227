// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest state of one document.
 *
 * @param json the document, or null if it is deleted or no longer wanted
 * @param seq the change's own sequence, where the server sent one
 * @param headers extra headers for its Kafka records
 * @param isNew whether the id has surely never had another state, so that no other table can hold it
 */
@SuppressWarnings("ArrayRecordComponent") // raw bytes from end to end; changes are never compared
public record Change(
        String id,
        @Nullable String rev,
        byte @Nullable [] json,
        @Nullable String seq,
        Map<String, String> headers,
        boolean isNew) {
    private static final long OVERHEAD_BYTES = 200;

    public Change(String id, @Nullable String rev, byte @Nullable [] json, @Nullable String seq) {
        this(id, rev, json, seq, Map.of(), false);
    }

    public Change asNew() {
        return new Change(id, rev, json, seq, headers, true);
    }

    public static Collection<Change> latestOfEachId(List<Change> changes) {
        Map<String, Change> latest = new LinkedHashMap<>();
        changes.forEach(change -> latest.put(change.id(), change));
        return latest.values();
    }

    public Change withJson(byte @Nullable [] replacement) {
        return new Change(id, rev, replacement, seq, headers, false);
    }

    public static long bytesOf(List<Change> changes) {
        return changes.stream().mapToLong(Change::bytes).sum();
    }

    /** An estimate of the memory that it takes. */
    public long bytes() {
        return OVERHEAD_BYTES + id.length() + (json == null ? 0 : json.length) + (seq == null ? 0 : seq.length());
    }
}
