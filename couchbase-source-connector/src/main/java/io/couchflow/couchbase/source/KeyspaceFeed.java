// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.GatewayMarks.CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.CLUSTER;
import static io.couchflow.couchbase.source.GatewayMarks.EMPTY_CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.HEAD_BEFORE_LOAD;
import static io.couchflow.couchbase.source.GatewayMarks.SWEEP_SEQ;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.feed.changes.PageSize;
import io.couchflow.json.Json;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** One keyspace's {@code _changes}, page by page. */
final class KeyspaceFeed implements Feed {

    private static final long NEVER = -1;

    private final RemoteKeyspace keyspace;
    private final SourceMessages messages;
    private final ChannelWatch watch;
    private final PageSize size = new PageSize();

    private Position position;
    /** What there is to catch up with. It is looked up anew after catching up, and after a failure. */
    private @Nullable FeedHead goal;

    /** The head at which the feed last caught up. An empty page is trusted only at that head, and not after a failure. */
    private long caughtUpAt = NEVER;

    private boolean failed;
    private @Nullable ChannelSweep sweep;
    /** Whether nothing has been read yet, by this task or an earlier one. */
    private boolean unread;

    /** Makes no request yet. */
    KeyspaceFeed(RemoteKeyspace keyspace, SourceMessages messages, @Nullable Position stored) {
        this.keyspace = keyspace;
        this.messages = messages;
        this.watch = new ChannelWatch(keyspace, InstantSource.system());
        this.position = withChannels(requireNonNullElse(stored, Position.of(SequenceToken.BEGINNING)));
        this.unread = stored == null;
        if (stored != null) {
            keyspace.hasWorked();
        }
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        boolean afterFailure = failed;
        failed = true;
        FeedHead head = goal == null ? checkedHead() : goal;
        goal = null;
        if (unread && !keyspace.channels.isEmpty()) {
            position = watch.beforeFirstLoad(position, head);
        }
        unread = false;
        ChangePage page = size.read(
                limit,
                wait,
                keyspace.gateway.settings.timeout(),
                request -> position.has(SWEEP_SEQ) ? sweep(request) : read(request, head, afterFailure));
        failed = false;
        keyspace.hasWorked();
        position = page.to();
        caughtUpAt = page.caughtUp() ? head.seq() : NEVER;
        goal = page.caughtUp() ? null : head;
        return page;
    }

    /** A plain request comes first, because a long poll's timeout would also cut a slow query short. */
    private ChangePage read(PageRequest request, FeedHead head, boolean afterFailure) throws InterruptedException {
        ChangeRows page = keyspace.changes(url(request.limit()), request.requestLimits());
        boolean quiet = page.rows.isEmpty() && head.seq() == caughtUpAt;
        if (page.rows.isEmpty()
                && (request.longPoll() || afterFailure || !(quiet || head.isReachedBy(page, request, keyspace)))) {
            Duration hold = request.longPoll() ? request.requestLimits().silence() : FeedHead.EMPTY_POLL_TIME;
            page = keyspace.awaitChanges(url(request.limit()), request.requestLimits(), hold);
            quiet = page.rows.isEmpty();
        }
        for (int limit = request.limit();
                page.rows.size() >= limit && SequenceToken.parse(page.lastSeq).isUnsafePageEnd(); ) {
            limit *= 2;
            page = keyspace.changes(url(limit), request.requestLimits());
        }
        List<Change> changes = new ChannelVisibility(keyspace, request.requestLimits()).changes(page.rows);
        Position to = page.rows.isEmpty() ? position : position.at(page.lastSeq);
        boolean atHead = quiet || head.isReachedBy(page, request, keyspace);
        if (!keyspace.channels.isEmpty()) {
            to = watch.after(page.rows, to, atHead);
        }
        // An upper bound: sequences are spent on older revisions and other collections too.
        long pending = atHead
                ? 0
                : Math.max(0, head.seq() - SequenceToken.parse(to.seq()).seq());
        return new ChangePage(keyspace.name, position, to, changes, atHead && !to.has(SWEEP_SEQ), pending);
    }

    private ChangePage sweep(PageRequest request) throws InterruptedException {
        ChannelSweep current = sweep == null ? new ChannelSweep(keyspace) : sweep;
        ChangePage page = current.next(position, request);
        sweep = page.to().has(SWEEP_SEQ) ? current : null;
        return page;
    }

    private HttpUrl.Builder url(int limit) {
        return keyspace.changesUrl(position.seq(), limit).addQueryParameter("include_docs", "true");
    }

    private FeedHead checkedHead() throws InterruptedException {
        FeedHead head = FeedHead.of(keyspace);
        if (!head.cluster().isEmpty()) {
            if (!head.cluster().equals(position.get(CLUSTER).orElse(head.cluster()))) {
                throw needsReload(keyspace + " is on another Couchbase cluster than its offset was made on.");
            }
            position = position.with(CLUSTER, head.cluster());
        }
        if (head.isBelow(SequenceToken.parse(position.seq()), keyspace)) {
            throw needsReload("The offset of " + keyspace + " is " + position.seq() + ", but its database is at "
                    + head.seq() + ". The bucket was flushed or restored.");
        }
        return head;
    }

    /** The gateway neither backfills a channel that joins the filter, nor withdraws one that leaves it. */
    private Position withChannels(Position stored) {
        List<String> now = keyspace.channels.isEmpty() ? List.of(GatewaySettings.ALL_CHANNELS) : keyspace.channels;
        List<String> before = stored.get(CHANNELS).orElse(now);
        if (before.equals(now)) {
            return stored.with(CHANNELS, now);
        }
        if (!keyspace.channels.isEmpty() && !keyspace.channels.containsAll(before)) {
            throw needsReload(keyspace + " was read with the channels " + Json.quote(String.join(",", before))
                    + ", and " + GatewaySettings.CHANNELS + " now leaves some out.");
        }
        messages.warn("There are more channels to follow, so " + keyspace + " is read again.");
        Position again = stored.at(SequenceToken.BEGINNING).with(CHANNELS, now);
        return keyspace.channels.isEmpty()
                ? again.without(SWEEP_SEQ).without(EMPTY_CHANNELS).without(HEAD_BEFORE_LOAD)
                : again;
    }

    private ServerException needsReload(String cause) {
        return ServerException.fatal(cause + " The copy may hold documents that it should not. " + messages.reload());
    }
}
