// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.GatewayMarks.EMPTY_CHANNELS;
import static io.couchflow.couchbase.source.GatewayMarks.HEAD_BEFORE_LOAD;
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
 * Notices that the user's access may have changed in a way that the feed does not spell out, and then calls for a pass. The
 * gateway sends no row when a followed channel is revoked, as long as a channel outside the filter lets the user read the
 * document. And after a channel is granted again, none for what was deleted or left it in between.
 *
 * <p>A change to the user gives a row. One to a role, or to the sync function's grants, gives none, and the public port
 * does not list the channels that those give. So a filter's channels are asked now and then whether they still show anything.
 */
final class ChannelWatch {
    static final Duration INTERVAL = Duration.ofSeconds(30);

    /** A backfill may follow a regrant, but most follow a first grant, which an app may make with every new document. */
    static final Duration BACKFILL_DELAY = Duration.ofMinutes(10);

    private final RemoteKeyspace keyspace;
    private final InstantSource clock;
    private Instant nextCheck = Instant.MIN;

    /** Whether this is known to be the public port. */
    private boolean hasUser;

    ChannelWatch(RemoteKeyspace keyspace, InstantSource clock) {
        this.keyspace = keyspace;
        this.clock = clock;
    }

    Position beforeFirstLoad(Position position, long head) throws InterruptedException {
        return position.with(HEAD_BEFORE_LOAD, head).with(EMPTY_CHANNELS, emptyAmong(keyspace.channels, true));
    }

    /** The position after some rows of the feed. */
    Position after(List<ChangeRow> rows, Position to, boolean caughtUp) throws InterruptedException {
        long began = to.get(HEAD_BEFORE_LOAD).orElse(0L);
        boolean userChanged = false;
        boolean backfilled = false;
        for (ChangeRow row : rows) {
            String seq = requireNonNullElse(row.change().seq(), to.seq());
            userChanged |=
                    ChannelVisibility.isUser(row) && SequenceToken.parse(seq).seq() > began;
            backfilled |= seq.contains(":")
                    && !ChannelVisibility.isRevoked(row)
                    && SequenceToken.parse(seq).trigger() > began;
        }
        List<String> before = to.get(EMPTY_CHANNELS).orElse(List.of());
        List<String> now = emptyChannels(
                rows, before, userChanged || (caughtUp && !clock.instant().isBefore(nextCheck)));
        Position moved = (caughtUp ? to.without(HEAD_BEFORE_LOAD) : to).with(EMPTY_CHANNELS, now);
        if (userChanged || !before.containsAll(now)) {
            return moved.with(ScheduledPasses.DUE, 0L);
        }
        return backfilled
                ? moved.with(
                        ScheduledPasses.DUE,
                        clock.instant().plus(BACKFILL_DELAY).getEpochSecond())
                : moved;
    }

    private List<String> emptyChannels(List<ChangeRow> rows, List<String> before, boolean checksAll)
            throws InterruptedException {
        hasUser |= !before.isEmpty() || rows.stream().anyMatch(ChannelVisibility::isUser);
        // Rows may be the first of an empty channel, whose loss then matters.
        List<String> now =
                checksAll || !rows.isEmpty() ? emptyAmong(checksAll ? keyspace.channels : before, false) : before;
        if (!before.containsAll(now)) {
            // A gateway that trails its cluster shows nothing of a channel that was just granted.
            now = emptyAmong(now, true);
        }
        if (checksAll) {
            nextCheck = clock.instant().plus(INTERVAL);
        }
        return now;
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
    boolean areEmpty(List<String> channels, boolean current) throws InterruptedException {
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
