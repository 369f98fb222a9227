// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reporting;
import io.couchflow.feed.SourceException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns purges into tombstones. A purge gives no row in the feed: it moves a counter, and may be in a {@link PurgeList}. */
final class Purges {
    private static final String SEEN = "purges";
    private static final String UNLISTED = "purges.unlisted";

    /** How many purges have been counted but not looked up. While it is there, even as 0, the list is to be read again. */
    private static final String PENDING = "purges.pending";

    /** Reading the list takes a tenth of the time at most, so that a steady purge job does not starve the feed. */
    private static final int REST_PER_WORK = 9;

    /** Then the feed goes on without the list: CouchDB 3.4.0 to 3.4.2 fail for good once compaction has trimmed it. */
    private static final int TRIES = 3;

    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_DELAY = Duration.ofMinutes(10);

    private final RemoteDatabase database;
    private final Reporting reporting;

    /** The listed ids for which a tombstone is the last thing that was sent. */
    private final Set<String> tombstoned = new HashSet<>();

    private int failures;
    private long restEndNanos = System.nanoTime();
    private long retryNanos = System.nanoTime();
    private Duration delay = FIRST_DELAY;

    Purges(RemoteDatabase database, Reporting reporting) {
        this.database = database;
        this.reporting = reporting;
    }

    static boolean areNew(Position position, DatabaseInfo info) {
        return info.purges() > count(position, SEEN);
    }

    static boolean wereUndone(Position position, DatabaseInfo info) {
        return info.purges() < count(position, SEEN);
    }

    /** Marks a position as having met no purge, unless it knows of some. */
    static Position noted(Position position) {
        return position.with(SEEN, Long.toString(count(position, SEEN)));
    }

    /** Hears of the feed's changes. A replica that is behind can send a purged document once more. */
    Position afterSending(List<Change> changes, Position to, DatabaseInfo info) {
        boolean anyBack = false;
        for (Change change : tombstoned.isEmpty() ? List.<Change>of() : changes) {
            anyBack |= change.json() != null && tombstoned.remove(change.id());
        }
        return anyBack && info.hasReplicas() ? to.with(PENDING, Long.toString(count(to, PENDING))) : to;
    }

    /**
     * A page of tombstones, or null if there is nothing to do now.
     *
     * @param idle whether the feed has nothing else to do
     */
    @Nullable
    ChangePage next(Position from, DatabaseInfo info, boolean idle) throws InterruptedException {
        long start = System.nanoTime();
        boolean retryDue = start - retryNanos >= 0;
        boolean due = areNew(from, info)
                ? (idle || start - restEndNanos >= 0) && (retryDue || failures < TRIES)
                : from.mark(PENDING) != null && retryDue;
        if (!due) {
            return null;
        }
        Position counted = counted(from, info);
        try {
            ChangePage page = lookUp(from, counted, info);
            failures = 0;
            return page;
        } catch (SourceException e) {
            if (e.remedy() != SourceException.Remedy.RETRY || ++failures < TRIES) {
                throw e;
            }
            if (failures == TRIES) {
                warn("The purges of " + database + " cannot be listed, and their documents stay in the copy until"
                        + " they can. " + e.getMessage());
            }
            return page(from, counted, List.of());
        } finally {
            long end = System.nanoTime();
            restEndNanos = end + (end - start) * REST_PER_WORK;
            delay = areNew(from, info) && failures < TRIES ? FIRST_DELAY : delay.multipliedBy(2);
            delay = delay.compareTo(MAX_DELAY) < 0 ? delay : MAX_DELAY;
            retryNanos = end + delay.toNanos();
        }
    }

    /** The purges before a first load cannot have left a row behind. */
    private static Position counted(Position from, DatabaseInfo info) {
        if (!areNew(from, info)) {
            return from;
        }
        long fresh = from.mark(SEEN) == null ? 0 : info.purges() - count(from, SEEN);
        return History.withoutWitness(from)
                .with(SEEN, Long.toString(info.purges()))
                .with(PENDING, Long.toString(count(from, PENDING) + fresh));
    }

    private ChangePage lookUp(Position from, Position counted, DatabaseInfo info) throws InterruptedException {
        PurgeList list = PurgeList.read(database);
        List<String> candidates = List.copyOf(Sets.difference(list.ids(), tombstoned));
        // What survived the purge of some revisions, or was written again, comes through the feed.
        Map<String, String> winners = database.revisions(candidates);
        List<String> gone =
                candidates.stream().filter(id -> !winners.containsKey(id)).toList();
        boolean replicaLags = info.hasReplicas()
                && winners.entrySet().stream().anyMatch(winner -> list.has(winner.getKey(), winner.getValue()));
        Position to = counted.with(PENDING, replicaLags ? "0" : null);
        long unlisted = list.mayLack(count(counted, PENDING), count(counted, SEEN));
        if (unlisted > 0) {
            to = to.with(UNLISTED, Long.toString(count(from, UNLISTED) + unlisted));
            warn("The database " + database + " has had " + (list.ids().isEmpty() ? "" : "up to ") + unlisted
                    + " purges that the server does not list, so those documents stay in the copy.");
        }
        tombstoned.retainAll(list.ids());
        tombstoned.addAll(gone);
        return page(from, to, gone);
    }

    private void warn(String problem) {
        reporting.warnings().accept(problem + " " + reporting.reload());
    }

    private ChangePage page(Position from, Position to, List<String> gone) {
        List<Change> tombstones =
                gone.stream().map(id -> new Change(id, null, null, null)).toList();
        return new ChangePage(database.name(), from, to, tombstones, false, 0);
    }

    private static long count(Position position, String mark) {
        return Seqs.counter(Strings.nullToEmpty(position.mark(mark)));
    }
}
