// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.GatewayMarks.CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.CLUSTER;
import static io.couchflow.couchbase.source.GatewayMarks.SWEEP_SEQ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.feed.changes.PageSize;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** One keyspace's {@code _changes}, page by page. */
final class KeyspaceFeed implements Feed {

    private static final long NEVER = -1;
    private static final byte[] NO_BODY = "{}".getBytes(UTF_8);

    private final RemoteKeyspace keyspace;
    private final SourceMessages messages;
    private final boolean bodies;
    private final ChannelWatch watch;
    private final PageSize size = new PageSize();

    private Position position;

    /** What there is to catch up with. It is looked up anew after catching up, and after a failure. */
    private @Nullable FeedHead goal;

    /** The head at which the feed last caught up. An empty page is trusted only at that head, and not after a failure. */
    private long caughtUpAt = NEVER;

    private boolean failed;
    /** What the next page must tell: that the copy may differ, or was made through another filter. */
    private boolean suspect;

    private boolean filterChanged;
    /** Whether nothing has been read yet, by this task or an earlier one. */
    private boolean unread;

    /** Makes no request yet. */
    KeyspaceFeed(RemoteKeyspace keyspace, SourceMessages messages, @Nullable Position stored, boolean bodies) {
        this.keyspace = keyspace;
        this.bodies = bodies;
        this.messages = messages;
        this.watch = new ChannelWatch(keyspace, InstantSource.system());
        Position start = requireNonNullElse(stored, Position.of(SequenceToken.BEGINNING));
        List<String> filter = keyspace.channels.isEmpty() ? List.of(GatewaySettings.ALL_CHANNELS) : keyspace.channels;
        String user = Hashing.sha256()
                .hashString(keyspace.gateway.settings.url().username(), UTF_8)
                .toString()
                .substring(0, 16);
        this.filterChanged = !filter.equals(start.get(CHANNELS).orElse(filter));
        this.suspect = start.has(SWEEP_SEQ)
                || !user.equals(start.get(GatewayMarks.USER).orElse(user));

        this.position = start.without(SWEEP_SEQ)
                .without(ScheduledPasses.DUE)
                .with(CHANNELS, filter)
                .with(GatewayMarks.USER, user);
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
        if (unread) { // A listing must not call for the next: a gateway that trails its cluster would take each old
            // grant for a new one.
            position = watch.beforeFirstLoad(position, bodies ? head.seq() : Long.MAX_VALUE);
        }
        unread = false;
        ChangePage page = size.read(
                limit, wait, keyspace.gateway.settings.timeout(), request -> read(request, head, afterFailure));
        failed = false;
        keyspace.hasWorked();
        position = page.to().without(ScheduledPasses.DUE);
        caughtUpAt = page.caughtUp() ? head.seq() : NEVER;
        goal = page.caughtUp() ? null : head;
        return withSigns(page);
    }

    private ChangePage withSigns(ChangePage page) {

        // A resync, which may move documents between channels in silence, takes the database offline.
        Position to = suspect || keyspace.wasOffline ? page.to().with(ScheduledPasses.DUE, 0L) : page.to();
        if (filterChanged) {
            // The gateway neither backfills a channel that joins the filter, nor withdraws one that leaves it.
            messages.warn("There are other channels to follow, so " + keyspace + " is read again.");
            to = Reconciliation.EVERYTHING.request(to);
        }
        suspect = filterChanged = keyspace.wasOffline = false;
        return page.between(page.from(), to);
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
        List<Change> changes = new ChannelVisibility(keyspace, request.requestLimits())
                .changes(
                        bodies
                                ? page.rows
                                : Lists.transform(
                                        page.rows, row -> row.with(row.change().withJson(NO_BODY))));
        Position to = page.rows.isEmpty() ? position : position.at(page.lastSeq);
        boolean atHead = quiet || head.isReachedBy(page, request, keyspace);
        to = watch.after(page.rows, to, atHead);
        // An upper bound: sequences are spent on older revisions and other collections too.
        long pending = atHead
                ? 0
                : Math.max(0, head.seq() - SequenceToken.parse(to.seq()).seq());
        return new ChangePage(keyspace.name, position, to, changes, atHead, pending);
    }

    private HttpUrl.Builder url(int limit) {
        return keyspace.changesUrl(position.seq(), limit).addQueryParameter("include_docs", Boolean.toString(bodies));
    }

    private FeedHead checkedHead() throws InterruptedException {
        FeedHead head = FeedHead.of(keyspace);
        Optional<String> replaced = head.whyReplaced(position, keyspace);
        if (replaced.isPresent()) {
            throw ServerException.fatal(
                    replaced.get() + " The copy may hold documents that it should not. " + messages.reload());
        }
        if (!head.cluster().isEmpty()) {
            position = position.with(CLUSTER, head.cluster());
        }
        return head;
    }
}
