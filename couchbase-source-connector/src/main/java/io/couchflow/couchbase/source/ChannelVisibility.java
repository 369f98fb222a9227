// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.JsonTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Turns rows into changes: a document while a followed channel shows it, and a tombstone once none does. */
final class ChannelVisibility {
    /** What the gateway sends in place of a revision that the user may not read. */
    private static final byte[] STUB = "{\"_removed\":true".getBytes(UTF_8);

    private final RemoteKeyspace keyspace;
    private final DocumentLookups lookups;

    ChannelVisibility(RemoteKeyspace keyspace, RequestLimits limits) {
        this.keyspace = keyspace;
        this.lookups = new DocumentLookups(keyspace, limits);
    }

    List<Change> changes(List<ChangeRow> rows) throws InterruptedException {
        List<ChangeRow> documents = documents(rows);
        Set<String> followed = lookups.inChannels(ids(documents, this::mayHaveLeft));
        Predicate<ChangeRow> gone = row -> isGone(row) || (mayHaveLeft(row) && !followed.contains(row.id()));
        Map<String, Change> fetched = lookups.documents(ids(documents, row -> needsBody(row) && !gone.test(row)));
        List<Change> changes = new ArrayList<>(documents.size());
        for (ChangeRow row : documents) {
            Change current = needsBody(row) ? fetched.get(row.id()) : row.change();
            if (current == null || gone.test(row)) {
                changes.add(row.change().withJson(null));
            } else if (keyspace.channels.isEmpty()
                    || Objects.equals(current.rev(), row.change().rev())) {
                // Under a filter, only its own row, which is still to come, tells whether a newer revision is wanted.
                changes.add(CurrentVersion.moveToHeader(new Change(
                        row.id(), current.rev(), current.json(), row.change().seq())));
            }
        }
        return changes;
    }

    /** The gateway marks a row as revoked only if the user can no longer read the document at all. */
    private boolean isGone(ChangeRow row) {
        return row.deleted()
                || isRevoked(row)
                || (!keyspace.channels.isEmpty() && removed(row).containsAll(keyspace.channels));
    }

    /** A row lists the channels that its document left, but not those that it is still in. */
    private boolean mayHaveLeft(ChangeRow row) {
        return !removed(row).isEmpty() && !keyspace.channels.isEmpty() && !isGone(row);
    }

    /**
     * A removal's body is not trusted. It may be readable through a channel that was granted only after the document had
     * left that one too, and no row tells of that: a backfill omits removals.
     */
    private static boolean needsBody(ChangeRow row) {
        byte[] json = row.change().json();
        return json == null
                || !removed(row).isEmpty()
                || Arrays.equals(json, 0, Math.min(json.length, STUB.length), STUB, 0, STUB.length);
    }

    private static List<String> ids(List<ChangeRow> rows, Predicate<ChangeRow> wanted) {
        return rows.stream().filter(wanted).map(ChangeRow::id).distinct().toList();
    }

    /** Whether this is the user's own row, which tells that its access may have changed. It lists no revision. */
    static boolean isUser(ChangeRow row) {
        return row.change().rev() == null;
    }

    static List<ChangeRow> documents(List<ChangeRow> rows) {
        return rows.stream().filter(row -> !isUser(row)).toList();
    }

    /** The channels that the document has left. */
    static List<String> removed(ChangeRow row) {
        return Lists.transform(
                row.others().getOrDefault("removed", new JsonTree(null)).elements(), JsonTree::text);
    }

    /** Whether the user has lost the right to read the document. */
    static boolean isRevoked(ChangeRow row) {
        return new JsonTree(true).equals(row.others().get("revoked"));
    }
}
