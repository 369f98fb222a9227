// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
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

    /** The followed channels that showed nothing when last asked. One that is lost looks like one that is empty. */
    private static final String SILENT = "silent";
    /** During a first load, the head before it. A change of access up to there took nothing from the copy. */
    private static final String BEGAN = "began";

    private final RemoteKeyspace keyspace;
    private final InstantSource clock;
    private Instant nextLook = Instant.MIN;

    /** Whether this is known to be the public port. */
    private boolean hasUser;

    ChannelWatch(RemoteKeyspace keyspace, InstantSource clock) {
        this.keyspace = keyspace;
        this.clock = clock;
    }

    static List<String> silent(Position position) {
        return Splitter.on(',').omitEmptyStrings().splitToList(Strings.nullToEmpty(position.mark(SILENT)));
    }

    /** For a feed that no longer has a filter. */
    static Position ended(Position position) {
        return ChannelSweep.ended(position).with(SILENT, null).with(BEGAN, null);
    }

    Position beforeFirstLoad(Position position, FeedHead head) throws InterruptedException {
        return withSilent(position.with(BEGAN, Long.toString(head.seq())), silentAmong(keyspace.channels, true));
    }

    /** The position after some rows of the filtered feed. */
    Position after(List<ChangeRow> rows, Position to, boolean caughtUp) throws InterruptedException {
        boolean userChanged = hasUserChanged(rows, to);
        boolean looksAtAll = userChanged || (caughtUp && !clock.instant().isBefore(nextLook));
        List<String> before = silent(to);
        hasUser |= !before.isEmpty() || rows.stream().anyMatch(GatewayRows::isUser);
        List<String> now = before;
        if (looksAtAll || !rows.isEmpty()) {
            // Rows may be the first of a silent channel, whose loss then matters.
            now = silentAmong(looksAtAll ? keyspace.channels : before, false);
        }
        // After a crash, the copy can hold documents of a channel that the stored offset still calls silent.
        List<String> harmless = userChanged ? List.of() : before;
        if (!harmless.containsAll(now)) {
            // A gateway that trails its cluster shows nothing of a channel that was just granted.
            now = silentAmong(now, true);
        }
        if (looksAtAll) {
            nextLook = clock.instant().plus(INTERVAL);
        }
        Position moved = withSilent(caughtUp ? to.with(BEGAN, null) : to, now);
        return harmless.containsAll(now) ? moved : ChannelSweep.begun(moved);
    }

    private static boolean hasUserChanged(List<ChangeRow> rows, Position to) {
        long began = SequenceToken.parse(requireNonNullElse(to.mark(BEGAN), SequenceToken.BEGINNING))
                .seq();
        return rows.stream()
                .filter(GatewayRows::isUser)
                .anyMatch(row ->
                        SequenceToken.parse(requireNonNullElse(row.change().seq(), to.seq()))
                                        .seq()
                                > began);
    }

    /**
     * Asks for all at once first, which settles the usual case of channels that stay silent.
     *
     * @param current whether the gateway must first catch up with the bucket, which can take seconds
     */
    private List<String> silentAmong(List<String> channels, boolean current) throws InterruptedException {
        if (channels.size() > 1 && areSilent(channels, current)) {
            return channels;
        }
        List<String> silent = new ArrayList<>();
        for (String channel : channels) {
            if (areSilent(List.of(channel), current)) {
                silent.add(channel);
            }
        }
        return silent;
    }

    /** They give just the user's own row. None at all comes from a failing feed, or the admin port, which loses no channel. */
    private boolean areSilent(List<String> channels, boolean current) throws InterruptedException {
        HttpUrl.Builder url = keyspace.rowsUrl(SequenceToken.BEGINNING, 2, channels)
                .addQueryParameter("request_plus", Boolean.toString(current));
        List<ChangeRow> rows = keyspace.changes(url, keyspace.gateway.settings.defaultLimits()).rows;
        hasUser |= rows.stream().anyMatch(GatewayRows::isUser);
        if (rows.isEmpty() && hasUser) {
            throw keyspace.endedEarly();
        }
        return !rows.isEmpty() && rows.stream().allMatch(GatewayRows::isUser);
    }

    private static Position withSilent(Position position, List<String> channels) {
        return position.with(SILENT, Strings.emptyToNull(String.join(",", channels)));
    }
}
