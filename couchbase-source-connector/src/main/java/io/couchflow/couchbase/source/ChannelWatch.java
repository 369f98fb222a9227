// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.GatewayMarks.EMPTY_CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.HEAD_BEFORE_LOAD;
import static io.couchflow.couchbase.source.GatewayMarks.SWEEP_SEQ;
import static java.util.Objects.requireNonNullElse;

import io.couchflow.feed.Position;
import io.couchflow.feed.changes.ChangeRow;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import okhttp3.HttpUrl;

/**
 * Notices that the user may have lost a followed channel, and then calls for a {@link ChannelSweep}.
 *
 * <p>A change to the user gives a row. One to a role, or to the sync function's grants, gives none, and the public port
 * does not list the channels that those give. So the channels are asked now and then whether they still show anything.
 */
final class ChannelWatch {
    static final Duration INTERVAL = Duration.ofSeconds(30);

    private final RemoteKeyspace keyspace;
    private final InstantSource clock;
    private Instant nextCheck = Instant.MIN;

    /** Whether this is known to be the public port. */
    private boolean hasUser;

    ChannelWatch(RemoteKeyspace keyspace, InstantSource clock) {
        this.keyspace = keyspace;
        this.clock = clock;
    }

    Position beforeFirstLoad(Position position, FeedHead head) throws InterruptedException {
        return position.with(HEAD_BEFORE_LOAD, head.seq()).with(EMPTY_CHANNELS, emptyAmong(keyspace.channels, true));
    }

    /** The position after some rows of the filtered feed. */
    Position after(List<ChangeRow> rows, Position to, boolean caughtUp) throws InterruptedException {
        boolean userChanged = hasUserChanged(rows, to);
        boolean checksAll = userChanged || (caughtUp && !clock.instant().isBefore(nextCheck));
        List<String> before = to.get(EMPTY_CHANNELS).orElse(List.of());
        hasUser |= !before.isEmpty() || rows.stream().anyMatch(ChannelVisibility::isUser);
        List<String> now = before;
        if (checksAll || !rows.isEmpty()) {
            // Rows may be the first of an empty channel, whose loss then matters.
            now = emptyAmong(checksAll ? keyspace.channels : before, false);
        }
        // After a crash, the copy can hold documents of a channel that the stored offset still calls empty.
        List<String> alreadyEmpty = userChanged ? List.of() : before;
        if (!alreadyEmpty.containsAll(now)) {
            // A gateway that trails its cluster shows nothing of a channel that was just granted.
            now = emptyAmong(now, true);
        }
        if (checksAll) {
            nextCheck = clock.instant().plus(INTERVAL);
        }
        Position moved = (caughtUp ? to.without(HEAD_BEFORE_LOAD) : to).with(EMPTY_CHANNELS, now);
        return alreadyEmpty.containsAll(now) ? moved : moved.with(SWEEP_SEQ, SequenceToken.BEGINNING);
    }

    private static boolean hasUserChanged(List<ChangeRow> rows, Position to) {
        long began = to.get(HEAD_BEFORE_LOAD).orElse(0L);
        return rows.stream()
                .filter(ChannelVisibility::isUser)
                .anyMatch(row ->
                        SequenceToken.parse(requireNonNullElse(row.change().seq(), to.seq()))
                                        .seq()
                                > began);
    }

    /**
     * Asks for all at once first, which settles the usual case of channels that stay empty.
     *
     * @param current whether the gateway must first catch up with the bucket, which can take seconds
     */
    private List<String> emptyAmong(List<String> channels, boolean current) throws InterruptedException {
        if (channels.size() > 1 && areEmpty(channels, current)) {
            return channels;
        }
        List<String> empty = new ArrayList<>();
        for (String channel : channels) {
            if (areEmpty(List.of(channel), current)) {
                empty.add(channel);
            }
        }
        return empty;
    }

    /** Empty channels give just the user's own row. No row at all means a failing feed, or the admin port, which has no user. */
    private boolean areEmpty(List<String> channels, boolean current) throws InterruptedException {
        HttpUrl.Builder url = keyspace.rowsUrl(SequenceToken.BEGINNING, 2, channels)
                .addQueryParameter("request_plus", Boolean.toString(current));
        List<ChangeRow> rows = keyspace.changes(url, keyspace.gateway.settings.defaultLimits()).rows;
        hasUser |= rows.stream().anyMatch(ChannelVisibility::isUser);
        if (rows.isEmpty() && hasUser) {
            throw keyspace.endedEarly();
        }
        return !rows.isEmpty() && rows.stream().allMatch(ChannelVisibility::isUser);
    }
}
