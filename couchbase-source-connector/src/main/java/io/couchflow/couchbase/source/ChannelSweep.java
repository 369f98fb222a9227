// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.util.Objects.requireNonNull;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.http.RequestLimits;
import java.util.List;
import java.util.Set;
import okhttp3.HttpUrl;

/**
 * One pass over all that the user can read, which buries what no followed channel shows. The gateway sends no row for
 * a document whose followed channel is revoked, as long as a channel outside the filter lets the user read it.
 *
 * <p>The filtered feed waits meanwhile. So a write or a grant that makes a buried document wanted comes after its tombstone.
 */
final class ChannelSweep {
    /** While a sweep is due, its token in the unfiltered feed. */
    private static final String PLACE = "sweep";

    private final RemoteKeyspace keyspace;
    private final FeedHead head;

    ChannelSweep(RemoteKeyspace keyspace) throws InterruptedException {
        this.keyspace = keyspace;
        this.head = FeedHead.of(keyspace);
    }

    static Position begun(Position position) {
        return position.with(PLACE, SequenceToken.BEGINNING);
    }

    static Position ended(Position position) {
        return position.with(PLACE, null);
    }

    static boolean isDue(Position position) {
        return position.mark(PLACE) != null;
    }

    ChangePage next(Position from, PageRequest request) throws InterruptedException {
        HttpUrl.Builder url = keyspace.rowsUrl(requireNonNull(from.mark(PLACE)), request.limit(), List.of());
        ChangeRows page = keyspace.changes(url, request.allowance());
        if (page.rows.isEmpty() && !head.isReachedBy(page, request, keyspace)) {
            page = keyspace.awaitChanges(url, request.allowance(), FeedHead.PROOF);
        }
        boolean done = page.rows.isEmpty() || head.isReachedBy(page, request, keyspace);
        return new ChangePage(
                keyspace.name,
                from,
                from.with(PLACE, done ? null : page.lastSeq),
                tombstones(page, from, request.allowance()),
                false,
                0);
    }

    /** Deletes and removals count too: the filtered feed does not tell of those that came after the revocation. */
    private List<Change> tombstones(ChangeRows page, Position from, RequestLimits allowance)
            throws InterruptedException {
        List<ChangeRow> documents = GatewayRows.documents(page.rows);
        // This spares a filter of one channel the need for _all_docs.
        Set<String> followed = ChannelWatch.silent(from).containsAll(keyspace.channels)
                ? Set.of()
                : new DocumentLookups(keyspace, allowance)
                        .inChannels(
                                documents.stream().map(ChangeRow::id).distinct().toList());
        return documents.stream()
                .filter(row -> !followed.contains(row.id()))
                .map(row -> new Change(row.id(), row.change().rev(), null, null))
                .toList();
    }
}
