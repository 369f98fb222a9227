// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a comparison of the copy with its keyspace, because the gateway does not announce all that happens to it. That
 * is after each interval, and sooner where the feed has seen a sign. The times are stored, so that restarts honour them.
 */
final class ScheduledPasses implements Feed {
    /** When the last pass or the first load began, in seconds since 1970. */
    static final Mark<Long> LAST = Mark.number("pass.last");

    /** When a sign calls for a pass. The feed puts it on the end of one page, and does not keep it. */
    static final Mark<Long> DUE = Mark.number("pass.due");

    private static final long NEVER = Long.MAX_VALUE;

    private final Feed feed;
    private final Duration interval;
    private final InstantSource clock;
    private final Supplier<@Nullable Reconciliation> pass;
    private long last;
    private long due;

    /**
     * @param stored null for a first load or a listing, either of which is as good as a pass
     * @param pass what to ask for when it is time, or null to put that off
     */
    ScheduledPasses(
            Feed feed,
            @Nullable Position stored,
            Duration interval,
            InstantSource clock,
            Supplier<@Nullable Reconciliation> pass) {
        this.feed = feed;
        this.interval = interval;
        this.clock = clock;
        this.pass = pass;
        this.last = stored == null
                ? clock.instant().getEpochSecond()
                : stored.get(LAST).orElse(0L);
        this.due = stored == null ? NEVER : stored.get(DUE).orElse(NEVER);
    }

    @Override
    public ChangePage next(int limit, boolean wait) throws InterruptedException {
        ChangePage page = feed.next(limit, wait);
        Position from = stamped(page.from());
        due = Math.min(due, page.to().get(DUE).orElse(NEVER));
        long now = clock.instant().getEpochSecond();
        // A clock that was set back must not put the pass off.
        boolean isTime = now >= due || Math.abs(now - last) >= interval.toSeconds();
        Reconciliation asked = page.caughtUp() && isTime ? pass.get() : null;
        if (asked == null) {
            return page.between(from, stamped(page.to()));
        }
        last = now;
        due = NEVER;
        return page.between(from, asked.request(stamped(page.to())));
    }

    private Position stamped(Position position) {
        Position timed = position.with(LAST, last);
        return due == NEVER ? timed.without(DUE) : timed.with(DUE, due);
    }
}
