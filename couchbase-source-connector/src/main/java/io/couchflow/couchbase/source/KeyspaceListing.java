// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.changes.ChangeRow;
import io.couchflow.feed.changes.PageSize;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** What a keyspace shows through the followed channels. Each call has a {@link RemoteKeyspace} of its own, for its thread. */
record KeyspaceListing(Supplier<RemoteKeyspace> keyspaces, Duration passInterval, SourceMessages messages)
        implements Listing {
    @Override
    public Feed read(boolean bodies) {
        Feed feed = new KeyspaceFeed(keyspace(), messages, null, bodies);
        return new ScheduledPasses(feed, null, passInterval, InstantSource.system(), () -> null);
    }

    @Override
    public boolean selectsByBody() {
        return false;
    }

    @Override
    public boolean keepsTombstones() {
        return false;
    }

    @Override
    public Optional<Fetcher> fetcher(Position stored) {
        return Optional.of(this::fetch);
    }

    /** The gateway keeps only a document's latest revision. A newer one than was listed has its own row in the feed. */
    private Feed fetch(List<Change> listed) {
        RemoteKeyspace keyspace = keyspace();
        PageSize size = new PageSize();
        List<ChangeRow> left =
                new ArrayList<>(Lists.transform(listed, change -> new ChangeRow(change, false, List.of(), Map.of())));
        Position nowhere = Position.of(SequenceToken.BEGINNING);
        return (limit, wait) -> size.read(limit, false, keyspace.gateway.settings.timeout(), request -> {
            List<ChangeRow> some = left.subList(0, Math.min(request.limit(), left.size()));
            List<Change> changes = new ChannelVisibility(keyspace, request.requestLimits()).changes(some);
            some.clear();
            return new ChangePage(keyspace.name, nowhere, nowhere, changes, left.isEmpty(), left.size());
        });
    }

    /**
     * A listing also lacks a document that is deleted, that the user may not read, or that is in no followed channel. Those
     * get the tombstone that the feed would send, which spares their history.
     */
    @Override
    public List<Change> gone(List<String> ids) throws InterruptedException {
        RemoteKeyspace keyspace = keyspace();
        DocumentLookups lookups = new DocumentLookups(keyspace, keyspace.gateway.settings.defaultLimits());
        Set<String> gone = new HashSet<>(ids);
        if (keyspace.channels.size() <= 1) {
            // This spares all but a filter of several channels the need for _all_docs, unless a resync moved a
            // document.
            List<String> readable = List.copyOf(lookups.documents(ids).keySet());
            if (keyspace.channels.isEmpty()) {
                readable.forEach(gone::remove);
            } else if (!readable.isEmpty()
                    && !new ChannelWatch(keyspace, InstantSource.system()).areEmpty(keyspace.channels, true)) {
                gone.removeAll(lookups.inChannels(readable));
            }
        } else {
            gone.removeAll(lookups.inChannels(ids));
        }
        Set<String> purged = lookups.unknown(List.copyOf(gone));
        return gone.stream()
                .map(id -> purged.contains(id) ? Change.purged(id) : new Change(id, null, null, null))
                .toList();
    }

    @Override
    public boolean canResume(Position stored) throws InterruptedException {
        RemoteKeyspace keyspace = keyspace();
        return FeedHead.of(keyspace).whyReplaced(stored, keyspace).isEmpty();
    }

    private RemoteKeyspace keyspace() {
        RemoteKeyspace keyspace = keyspaces.get();
        keyspace.hasWorked();
        return keyspace;
    }
}
