// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.feed.Position;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.feed.changes.PageRequest;
import io.couchflow.http.RequestLimits;
import io.couchflow.json.JsonTree;
import java.time.Duration;
import java.util.Optional;
import okhttp3.HttpUrl;

/**
 * How far a database has got, according to one gateway.
 *
 * @param seq the last sequence that this gateway gave out. Others in its cluster may be further on.
 * @param cluster the Couchbase cluster's UUID, or an empty text
 */
record FeedHead(long seq, String cluster) {
    /** How long a long poll must stay empty to show that a feed has no more. */
    static final Duration EMPTY_POLL_TIME = Duration.ofSeconds(1);

    static FeedHead of(RemoteKeyspace keyspace) throws InterruptedException {
        JsonTree info = keyspace.databaseInfo();
        return new FeedHead(Long.parseLong(info.text("update_seq")), info.text("server_uuid"));
    }

    /** Whether a page ends at the head. One that the feed has overtaken, on a gateway that trails its cluster, proves nothing. */
    boolean isReachedBy(ChangeRows page, PageRequest request, RemoteKeyspace keyspace) throws InterruptedException {
        SequenceToken last = SequenceToken.parse(page.lastSeq);
        return page.rows.size() < request.limit()
                && last.hasPassed(seq)
                && (last.highest() <= seq || last.highest() <= of(keyspace).seq());
    }

    /**
     * Whether the database has not got as far as a token. A feed from there would stay empty without any error.
     *
     * <p>A token above {@link #seq} is normal where other gateways write. But then the feed still has the token's row
     * or a later one, once this gateway has caught up with the bucket ({@code request_plus}).
     */
    boolean isBelow(SequenceToken token, RemoteKeyspace keyspace) throws InterruptedException {
        if (token.highest() <= seq) {
            return false;
        }
        String before = Long.toString(token.highest() - 1);
        RequestLimits usual = keyspace.gateway.settings.defaultLimits();
        HttpUrl.Builder current = keyspace.changesUrl(before, 1).addQueryParameter("request_plus", "true");
        return keyspace.changes(current, usual).rows.isEmpty()
                && keyspace.awaitChanges(keyspace.changesUrl(before, 1), usual, EMPTY_POLL_TIME)
                        .rows
                        .isEmpty();
    }

    /** Why a position cannot have been read from this database, if so. */
    Optional<String> whyReplaced(Position position, RemoteKeyspace keyspace) throws InterruptedException {
        if (!cluster.isEmpty()
                && !cluster.equals(position.get(GatewayMarks.CLUSTER).orElse(cluster))) {
            return Optional.of(keyspace + " is on another Couchbase cluster than its offset was made on.");
        }
        return isBelow(SequenceToken.parse(position.seq()), keyspace)
                ? Optional.of("The offset of " + keyspace + " is " + position.seq() + ", but its database is at " + seq
                        + ". The bucket was flushed or restored.")
                : Optional.empty();
    }
}
