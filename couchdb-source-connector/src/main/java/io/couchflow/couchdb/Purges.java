// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.LAST_SENT;
import static io.couchflow.couchdb.CouchDbMarks.PENDING_PURGES;
import static io.couchflow.couchdb.CouchDbMarks.PURGES;
import static io.couchflow.couchdb.CouchDbMarks.UNLISTED_PURGES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.couchflow.couchdb.ShardCounters.ShardCopy;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.SourceMessages;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import io.couchflow.retry.RetryPolicy;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns purges into tombstones. A purge gives no row in the feed: it moves a counter, and from CouchDB 3.4 on is listed. */
final class Purges {

    /** Reading the list takes a tenth of the time at most, so that a steady purge job does not starve the feed. */
    private static final int REST_PER_WORK = 9;

    private static final Duration MAX_BACKOFF = Duration.ofMinutes(10);

    /** CouchDB's default, for a user who may not read the setting. */
    private static final long USUAL_LIMIT = 1000;

    private final RemoteDatabase database;
    private final SourceMessages messages;

    /** The listed ids for which a tombstone is the last thing that was sent. */
    private final Set<String> tombstoned = new HashSet<>();

    /** Each replica's purge counter when the list was last read. A replica may purge late, and a rebuilt one counts anew. */
    private final Map<ShardCopy, String> counters = new HashMap<>();

    private final RetryPolicy retry =
            new RetryPolicy(ReaderSettings.FOR_EVER, warning -> {}).withDelaysMs(1000, MAX_BACKOFF.toMillis());

    private long nextReadNanos = System.nanoTime();

    Purges(RemoteDatabase database, SourceMessages messages) {
        this.database = database;
        this.messages = messages;
    }

    /** Whether a document that was sent before a position may have been purged since. Among replicas no count tells. */
    static boolean mayBeNew(Position position, DatabaseInfo info) {
        return uncounted(position, info) > 0 || (info.hasReplicas() && anyBefore(position));
    }

    static boolean anyBefore(Position position) {
        return count(position, PURGES) > 0;
    }

    private static long uncounted(Position position, DatabaseInfo info) {
        return Math.max(0, info.purges() - count(position, PURGES));
    }

    static boolean wereUndone(Position position, DatabaseInfo info) {
        return info.purges() < count(position, PURGES);
    }

    /** Notes the feed's changes, since a purged document may have been written again. */
    void sent(List<Change> changes) {
        if (!tombstoned.isEmpty()) {
            changes.stream().filter(change -> change.json() != null).forEach(change -> tombstoned.remove(change.id()));
        }
    }

    /**
     * A page of tombstones, or null if there is nothing to do now. A failure to read the list does not stop the feed,
     * because that request waits for every replica, a frozen one too, and CouchDB
     * 3.4.0 to 3.4.2 fail for good once compaction has trimmed it.
     *
     * @param idle whether the feed has nothing else to do
     */
    @Nullable
    ChangePage next(Position from, DatabaseInfo info, boolean idle) throws InterruptedException {
        long start = System.nanoTime();
        Map<ShardCopy, String> present = mayBeNew(from, info) ? ShardCounters.of(info.purgeSeq()) : Map.of();
        boolean due = uncounted(from, info) > 0
                || from.has(PENDING_PURGES)
                || !counters.entrySet().containsAll(present.entrySet());
        if (!due || (start - nextReadNanos < 0 && (!idle || retry.failures() > 0))) {
            return null;
        }
        Position counted = counted(from, info);
        long backoff = 0;
        try {
            ChangePage page = lookUp(from, counted, info);
            counters.putAll(present);
            retry.succeeded();
            return page;
        } catch (ServerException e) {
            backoff = MILLISECONDS.toNanos(retry.delayAfter(e));
            if (retry.failures() == 1) {
                messages.warn("The purges of " + database + " cannot be listed, and their documents stay in the"
                        + " copy until they can. " + e.getMessage());
            }
            return page(from, counted, List.of());
        } finally {
            long end = System.nanoTime();
            nextReadNanos = end + Math.min(MAX_BACKOFF.toNanos(), Math.max(backoff, (end - start) * REST_PER_WORK));
        }
    }

    /** The purges before a first load cannot have left a row behind. */
    private static Position counted(Position from, DatabaseInfo info) {
        long fresh = uncounted(from, info);
        return (fresh > 0 ? from.without(LAST_SENT) : from)
                .with(PURGES, count(from, PURGES) + fresh)
                .with(PENDING_PURGES, count(from, PENDING_PURGES) + (from.has(PURGES) ? fresh : 0));
    }

    private ChangePage lookUp(Position from, Position counted, DatabaseInfo info) throws InterruptedException {
        List<String> list = listed();
        Set<String> ids = Set.copyOf(list);
        Set<String> gone = new LinkedHashSet<>(Sets.difference(ids, tombstoned));
        // What survived the purge of some revisions, or was written again, comes through the feed.
        gone.removeAll(database.revisions(List.copyOf(gone)).keySet());
        if (info.hasReplicas()) {
            // The feed may have sent it from a replica that is ahead of the quorum.
            gone.removeAll(new Revisions(database).onAnyReplica(gone));
        }
        Position to = counted.without(PENDING_PURGES);
        long unlisted = mayLack(list.size(), count(counted, PENDING_PURGES), count(counted, PURGES));
        if (unlisted > 0) {
            to = to.with(UNLISTED_PURGES, count(from, UNLISTED_PURGES) + unlisted);
            messages.warn("The database " + database + " has had "
                    + (ids.isEmpty() ? "" : "up to ") + unlisted
                    + " purges that the server does not list, so those documents stay in the copy. "
                    + messages.reload());
        }
        tombstoned.retainAll(ids);
        tombstoned.addAll(gone);
        return page(from, to, gone);
    }

    private List<String> listed() throws InterruptedException {
        try {
            HttpReply reply = database.server().get(database.url("_purged_infos"));
            return reply.isOk()
                    ? Lists.transform(reply.tree().path("purged_infos").elements(), purge -> purge.text("id"))
                    : List.of();
        } catch (RequestLimits.Exceeded tooLong) {
            return List.of();
        }
    }

    /**
     * How many of the latest purges may be missing. Each shard trims its own list, to no less than
     * {@code purged_infos_limit}, so the length of the whole does not tell: another shard's old entries can make it up.
     */
    private long mayLack(int listed, long latest, long total) throws InterruptedException {
        if (listed == 0 || latest == 0 || total <= listed) {
            return listed == 0 ? latest : 0;
        }
        HttpReply reply = database.server().get(database.url("_purged_infos_limit"));
        long limit = reply.isOk() ? Seqs.counter(new String(reply.body(), UTF_8)) : USUAL_LIMIT;
        return Math.max(0, Math.min(total - listed, latest - limit));
    }

    private ChangePage page(Position from, Position to, Collection<String> gone) {
        List<Change> tombstones =
                gone.stream().map(id -> new Change(id, null, null, null)).toList();
        return new ChangePage(database.name(), from, to, tombstones, false, 0);
    }

    private static long count(Position position, Mark<Long> mark) {
        return position.get(mark).orElse(0L);
    }
}
