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
 * @param purged whether the source no longer knows the id at all, so that no kept row or history of it may stay
 * @param table the one table that a tombstone is for. The id is then as that table stores it.
 * @param isNew whether the id has surely never had another state, so that no other table can hold it
 */
@SuppressWarnings("ArrayRecordComponent") // raw bytes from end to end; changes are never compared
public record Change(
        String id,
        @Nullable String rev,
        byte @Nullable [] json,
        @Nullable String seq,
        Map<String, String> headers,
        boolean isNew,
        boolean purged,
        @Nullable String table) {
    private static final long OVERHEAD_BYTES = 200;

    public Change(String id, @Nullable String rev, byte @Nullable [] json, @Nullable String seq) {
        this(id, rev, json, seq, Map.of(), false);
    }

    public Change(
            String id,
            @Nullable String rev,
            byte @Nullable [] json,
            @Nullable String seq,
            Map<String, String> headers,
            boolean isNew) {
        this(id, rev, json, seq, headers, isNew, false, null);
    }

    public static Change purged(String id) {
        return new Change(id, null, null, null, Map.of(), false, true, null);
    }

    /** Removes one row that a tombstone for its document would not reach. */
    public static Change removalFrom(String table, String storedId, boolean purged) {
        return new Change(storedId, null, null, null, Map.of(), false, purged, table);
    }

    public Change asNew() {
        return new Change(id, rev, json, seq, headers, true, purged, table);
    }

    public static Collection<Change> latestOfEachId(List<Change> changes) {
        Map<Object, Change> latest = new LinkedHashMap<>();
        changes.forEach(change ->
                latest.put(change.table() == null ? change.id() : List.of(change.table(), change.id()), change));
        return latest.values();
    }

    public Change withJson(byte @Nullable [] replacement) {
        return new Change(id, rev, replacement, seq, headers, false, purged, table);
    }

    public static long bytesOf(List<Change> changes) {
        return changes.stream().mapToLong(Change::bytes).sum();
    }

    /** An estimate of the memory that it takes. */
    public long bytes() {
        return OVERHEAD_BYTES + id.length() + (json == null ? 0 : json.length) + (seq == null ? 0 : seq.length());
    }
}
