// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.Position;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Where the query feed has got to. As an offset's seq this is {@code watermark::newest}, which is also how Sync Gateway
 * says that sequences below the newest may still come.
 */
record QueryPosition(long newest, List<Rescan> rescans) {
    /** Where the delays or the seq have been changed, every rescan starts from the watermark. */
    static QueryPosition of(Position position, List<Duration> delays) {
        SequenceToken token = SequenceToken.parse(position.seq());
        long watermark = Math.min(token.low(), token.seq());
        List<Rescan> fresh =
                delays.stream().map(delay -> Rescan.from(delay, watermark)).toList();
        QueryPosition stored = new QueryPosition(
                token.seq(),
                fresh.stream()
                        .map(unmoved -> position.get(Rescan.mark(unmoved.delay()))
                                .filter(rescan -> rescan.target() <= token.seq())
                                .orElse(unmoved))
                        .toList());
        return stored.watermark() == watermark ? stored : new QueryPosition(token.seq(), fresh);
    }

    Position position() {
        Position position = Position.of(watermark() == newest ? Long.toString(newest) : watermark() + "::" + newest);
        for (Rescan rescan : rescans) {
            position = position.with(Rescan.mark(rescan.delay()), rescan);
        }
        return position;
    }

    /** Nothing up to here is scanned again. */
    long watermark() {
        return rescans.stream().mapToLong(Rescan::through).min().orElse(newest);
    }

    Optional<Rescan> due(long nowMillis) {
        return rescans.stream().filter(rescan -> rescan.isDue(nowMillis)).findFirst();
    }

    QueryPosition with(Rescan moved) {
        return new QueryPosition(
                newest,
                rescans.stream()
                        .map(old -> old.delay().equals(moved.delay()) ? moved : old)
                        .toList());
    }

    /** Gives the rescans that have finished their next target. */
    QueryPosition withNextTargets(long nowMillis) {
        return new QueryPosition(
                newest,
                rescans.stream().map(old -> old.following(newest, nowMillis)).toList());
    }
}
