// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.couchflow.couchdb.ShardCounters.ShardCopy;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.ReaderSettings;
import io.couchflow.feed.SourceMessages;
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

/** Turns purges into tombstones. A purge gives no row in the feed: it moves a counter, and may be in a {@link PurgeList}. */
final class Purges {
    private static final String SEEN = "purges";
    private static final String UNLISTED = "purges.unlisted";

    /** How many purges have been counted but not looked up. While it is there, the list is to be read again. */
    private static final String PENDING = "purges.pending";

    /** Reading the list takes a tenth of the time at most, so that a steady purge job does not starve the feed. */
    private static final int REST_PER_WORK = 9;

    private static final Duration MAX_BACKOFF = Duration.ofMinutes(10);

    private final RemoteDatabase database;
    private final SourceMessages reporting;

    /** The listed ids for which a tombstone is the last thing that was sent. */
    private final Set<String> tombstoned = new HashSet<>();

    /** Each replica's purge counter when the list was last read. A replica may purge late, and a rebuilt one counts anew. */
    private final Map<ShardCopy, String> counters = new HashMap<>();

    private final RetryPolicy retry =
            new RetryPolicy(ReaderSettings.FOR_EVER, warning -> {}).withDelaysMs(1000, MAX_BACKOFF.toMillis());

    private long restEndNanos = System.nanoTime();

    Purges(RemoteDatabase database, SourceMessages reporting) {
        this.database = database;
        this.reporting = reporting;
    }

    /** Whether a document that was sent before a position may have been purged since. Among replicas no count tells. */
    static boolean mayBeNew(Position position, DatabaseInfo info) {
        return uncounted(position, info) > 0 || (info.hasReplicas() && anyBefore(position));
    }

    static boolean anyBefore(Position position) {
        return count(position, SEEN) > 0;
    }

    private static long uncounted(Position position, DatabaseInfo info) {
        return Math.max(0, info.purges() - count(position, SEEN));
    }

    static boolean wereUndone(Position position, DatabaseInfo info) {
        return info.purges() < count(position, SEEN);
    }

    /** Marks a position as having met no purge, unless it knows of some. */
    static Position noted(Position position) {
        return position.with(SEEN, Long.toString(count(position, SEEN)));
    }

    /** Hears of the feed's changes, in which a purged document may be back. */
    void sent(List<Change> changes) {
        if (!tombstoned.isEmpty()) {
            changes.stream().filter(change -> change.json() != null).forEach(change -> tombstoned.remove(change.id()));
        }
    }

    /**
     * A page of tombstones, or null if there is nothing to do now. A list that fails holds up no change: it waits for
     * every replica, a frozen one too, and CouchDB 3.4.0 to 3.4.2 fail for good once compaction has trimmed it.
     *
     * @param idle whether the feed has nothing else to do
     */
    @Nullable
    ChangePage next(Position from, DatabaseInfo info, boolean idle) throws InterruptedException {
        long start = System.nanoTime();
        Map<ShardCopy, String> present = mayBeNew(from, info) ? ShardCounters.of(info.purgeSeq()) : Map.of();
        boolean due = uncounted(from, info) > 0
                || from.mark(PENDING) != null
                || !counters.entrySet().containsAll(present.entrySet());
        if (!due || (start - restEndNanos < 0 && (!idle || retry.failures() > 0))) {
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
                reporting
                        .warnings()
                        .accept("The purges of " + database + " cannot be listed, and their documents stay in the"
                                + " copy until they can. " + e.getMessage());
            }
            return page(from, counted, List.of());
        } finally {
            long end = System.nanoTime();
            restEndNanos = end + Math.min(MAX_BACKOFF.toNanos(), Math.max(backoff, (end - start) * REST_PER_WORK));
        }
    }

    /** The purges before a first load cannot have left a row behind. */
    private static Position counted(Position from, DatabaseInfo info) {
        long fresh = uncounted(from, info);
        return (fresh > 0 ? RestoreDetector.withoutWitness(from) : from)
                .with(SEEN, Long.toString(count(from, SEEN) + fresh))
                .with(PENDING, Long.toString(count(from, PENDING) + (from.mark(SEEN) == null ? 0 : fresh)));
    }

    private ChangePage lookUp(Position from, Position counted, DatabaseInfo info) throws InterruptedException {
        PurgeList list = PurgeList.read(database);
        Set<String> gone = new LinkedHashSet<>(Sets.difference(list.ids(), tombstoned));
        // What survived the purge of some revisions, or was written again, comes through the feed.
        gone.removeAll(database.revisions(List.copyOf(gone)).keySet());
        if (info.hasReplicas()) {
            // The feed may have sent it from a replica that is ahead of the quorum.
            gone.removeAll(new Revisions(database).onAnyReplica(gone));
        }
        Position to = counted.with(PENDING, null);
        long unlisted = list.mayLack(count(counted, PENDING), count(counted, SEEN));
        if (unlisted > 0) {
            to = to.with(UNLISTED, Long.toString(count(from, UNLISTED) + unlisted));
            reporting
                    .warnings()
                    .accept("The database " + database + " has had "
                            + (list.ids().isEmpty() ? "" : "up to ") + unlisted
                            + " purges that the server does not list, so those documents stay in the copy. "
                            + reporting.reload());
        }
        tombstoned.retainAll(list.ids());
        tombstoned.addAll(gone);
        return page(from, to, gone);
    }

    private ChangePage page(Position from, Position to, Collection<String> gone) {
        List<Change> tombstones =
                gone.stream().map(id -> new Change(id, null, null, null)).toList();
        return new ChangePage(database.name(), from, to, tombstones, false, 0);
    }

    private static long count(Position position, String mark) {
        return Seqs.counter(Strings.nullToEmpty(position.mark(mark)));
    }
}
