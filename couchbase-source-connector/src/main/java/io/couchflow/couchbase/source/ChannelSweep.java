// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.GatewayMarks.EMPTY_CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.SWEEP_SEQ;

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
 * One pass over all that the user can read, which sends a tombstone for each document in no followed channel. The gateway
 * sends no row when a followed channel is revoked, as long as a channel outside the filter lets the user read the document.
 *
 * <p>The filtered feed waits meanwhile, so a write or a grant that brings a document back comes after its tombstone.
 */
final class ChannelSweep {

    private final RemoteKeyspace keyspace;
    private final FeedHead head;

    ChannelSweep(RemoteKeyspace keyspace) throws InterruptedException {
        this.keyspace = keyspace;
        this.head = FeedHead.of(keyspace);
    }

    ChangePage next(Position from, PageRequest request) throws InterruptedException {
        HttpUrl.Builder url = keyspace.rowsUrl(from.get(SWEEP_SEQ).orElseThrow(), request.limit(), List.of());
        ChangeRows page = keyspace.changes(url, request.requestLimits());
        if (page.rows.isEmpty() && !head.isReachedBy(page, request, keyspace)) {
            page = keyspace.awaitChanges(url, request.requestLimits(), FeedHead.EMPTY_POLL_TIME);
        }
        boolean done = page.rows.isEmpty() || head.isReachedBy(page, request, keyspace);
        return new ChangePage(
                keyspace.name,
                from,
                done ? from.without(SWEEP_SEQ) : from.with(SWEEP_SEQ, page.lastSeq),
                tombstones(page, from, request.requestLimits()),
                false,
                0);
    }

    /** Deletes and removals count too: the filtered feed does not tell of those that came after the revocation. */
    private List<Change> tombstones(ChangeRows page, Position from, RequestLimits limits) throws InterruptedException {
        List<ChangeRow> documents = ChannelVisibility.documents(page.rows);
        // This spares a filter of one channel the need for _all_docs.
        Set<String> followed = from.get(EMPTY_CHANNELS).orElse(List.of()).containsAll(keyspace.channels)
                ? Set.of()
                : new DocumentLookups(keyspace, limits)
                        .inChannels(
                                documents.stream().map(ChangeRow::id).distinct().toList());
        return documents.stream()
                .filter(row -> !followed.contains(row.id()))
                .map(row -> new Change(row.id(), row.change().rev(), null, null))
                .toList();
    }
}
