// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.Change;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.ChangeRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns rows into changes: a document while a followed channel shows it, and a tombstone once none does. */
final class Visibility {
    /** What the gateway sends in place of a revision that the user may not read. */
    private static final byte[] STUB = "{\"_removed\":true".getBytes(UTF_8);

    private final RemoteKeyspace keyspace;
    private final Lookups lookups;

    Visibility(RemoteKeyspace keyspace, Allowance allowance) {
        this.keyspace = keyspace;
        this.lookups = new Lookups(keyspace, allowance);
    }

    List<Change> changes(List<ChangeRow> rows) throws InterruptedException {
        // The row of a user, whose access has changed, lists no revision.
        List<ChangeRow> documents =
                rows.stream().filter(row -> row.leaves() > 0).toList();
        Map<String, String> followed = lookups.revisionsInChannels(ids(documents, this::mayHaveLeft));
        Predicate<ChangeRow> gone = row -> isGone(row) || (mayHaveLeft(row) && !followed.containsKey(row.id()));
        Map<String, Change> fetched = lookups.documents(ids(documents, row -> !hasBody(row) && !gone.test(row)));
        List<Change> changes = new ArrayList<>(documents.size());
        for (ChangeRow row : documents) {
            Change change = row.change();
            if (gone.test(row)) {
                changes.add(row.tombstone());
                continue;
            }
            if (!hasBody(row)) {
                Change current = fetched.get(row.id());
                change = current == null
                        ? row.tombstone()
                        : new Change(row.id(), current.rev(), current.json(), change.seq());
            }
            // Under a filter, only its own row, which is still to come, tells whether a newer revision is wanted.
            String latest = mayHaveLeft(row) ? followed.get(row.id()) : change.rev();
            if (keyspace.channels.isEmpty() || (isOf(row, latest) && isOf(row, change.rev()))) {
                changes.add(change);
            }
        }
        return changes;
    }

    /** The gateway marks a row as revoked only if the user can no longer read the document at all. */
    private boolean isGone(ChangeRow row) {
        return row.deleted()
                || row.revoked()
                || (!keyspace.channels.isEmpty() && row.removed().containsAll(keyspace.channels));
    }

    /** A row lists the channels that its document left. Its body shows only that some channel still allows reading it. */
    private boolean mayHaveLeft(ChangeRow row) {
        return !row.removed().isEmpty() && !keyspace.channels.isEmpty() && !isGone(row);
    }

    private static boolean hasBody(ChangeRow row) {
        byte[] json = row.change().json();
        return json != null && !Arrays.equals(json, 0, Math.min(json.length, STUB.length), STUB, 0, STUB.length);
    }

    private static boolean isOf(ChangeRow row, @Nullable String rev) {
        return Objects.equals(row.change().rev(), rev);
    }

    private static List<String> ids(List<ChangeRow> rows, Predicate<ChangeRow> wanted) {
        return rows.stream().filter(wanted).map(ChangeRow::id).distinct().toList();
    }
}
