// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.LAST_SENT;
import static io.couchflow.couchdb.CouchDbMarks.PURGES;
import static io.couchflow.couchdb.CouchDbMarks.PURGES_BY_COPY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.couchflow.couchdb.ShardCounters.ShardCopy;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RequestLimits;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices purges, which give no row in the feed but move a counter. From CouchDB 3.4 on the latest are listed, and become
 * tombstones at once. For any others the copy is reconciled.
 */
final class Purges {
    /** Reading the list takes a tenth of the time at most, so that a steady purge job does not starve the feed. */
    private static final int REST_PER_WORK = 9;

    private static final Duration FIRST_RECHECK = Duration.ofSeconds(30);
    private static final Duration LAST_RECHECK = Duration.ofDays(1);

    private final RemoteDatabase database;

    /** The listed ids for which a tombstone is the last thing that was sent. */
    private final Set<String> tombstoned = new HashSet<>();

    private long nextReadNanos = System.nanoTime();
    private long nextRecheckNanos = nextReadNanos;
    private Duration recheckDelay = FIRST_RECHECK;
    private boolean listFailed;

    Purges(RemoteDatabase database) {
        this.database = database;
    }

    /** Whether a document that was sent before a position may have been purged since. Among replicas no count tells. */
    static boolean mayBeNew(Position position, DatabaseInfo info) {
        return info.purges() > count(position) || (info.hasReplicas() && count(position) > 0);
    }

    static long count(Position position) {
        return position.get(PURGES).orElse(0L);
    }

    /** A position that leaves nothing to do about the purges so far. */
    static Position counted(Position from, DatabaseInfo info) {
        Map<String, String> copies = new HashMap<>(from.get(PURGES_BY_COPY).orElse(Map.of()));
        copies.putAll(counters(info));
        return (info.purges() > count(from) ? from.without(LAST_SENT) : from)
                .with(PURGES, Math.max(count(from), info.purges()))
                .with(PURGES_BY_COPY, copies);
    }

    private static Map<String, String> counters(DatabaseInfo info) {
        Map<String, String> counters = new HashMap<>();
        ShardCounters.of(info.purgeSeq()).forEach((copy, counter) -> {
            long purges =
                    Arrays.stream(ShardCounters.numbers(counter)).findFirst().orElse(0);
            if (purges > 0) {
                counters.put(nameOf(copy), Long.toString(purges));
            }
        });
        return counters;
    }

    private static String nameOf(ShardCopy copy) {
        return Hashing.crc32().hashString(copy.range(), UTF_8) + "."
                + Hashing.crc32().hashString(copy.node(), UTF_8);
    }

    /** Whether a copy that the position follows has been seen with fewer purges than another copy of its shard. */
    private static boolean mayLagInPurges(Position position) {
        Map<String, String> counters = position.get(PURGES_BY_COPY).orElse(Map.of());
        return !counters.isEmpty()
                && ShardCounters.of(position.seq()).keySet().stream()
                        .map(Purges::nameOf)
                        .anyMatch(followed -> {
                            String range = followed.substring(0, followed.indexOf('.'));
                            long own = Seqs.counter(counters.getOrDefault(followed, ""));
                            return counters.entrySet().stream()
                                    .anyMatch(other ->
                                            other.getKey().startsWith(range) && Seqs.counter(other.getValue()) > own);
                        });
    }

    /** The most purges that any one shard copy has had since a position. One that was rebuilt counts anew. */
    private static long mostNew(Position from, DatabaseInfo info) {
        Map<String, String> before = from.get(PURGES_BY_COPY).orElse(Map.of());
        long most = 0;
        for (var copy : counters(info).entrySet()) {
            long now = Seqs.counter(copy.getValue());
            long then = Seqs.counter(before.getOrDefault(copy.getKey(), ""));
            most = Math.max(most, now < then ? now : now - then);
        }
        return most;
    }

    /** Notes the feed's changes, since a purged document may have been written again. */
    void sent(List<Change> changes) {
        if (!tombstoned.isEmpty()) {
            changes.forEach(change -> tombstoned.remove(change.id()));
        }
    }

    /**
     * A page that deals with the new purges, or null if there is nothing to do now.
     *
     * @param idle whether the feed has nothing else to do
     */
    @Nullable
    ChangePage next(Position from, DatabaseInfo info, boolean idle) throws InterruptedException {
        long start = System.nanoTime();
        long mostNew = mostNew(from, info);
        // The copy that the feed follows may purge late, and never be the one that answers with its counter.
        boolean recheck = info.hasReplicas() && start - nextRecheckNanos >= 0 && mayLagInPurges(from);
        if ((mostNew == 0 && !recheck) || (start - nextReadNanos < 0 && (!idle || listFailed))) {
            return null;
        }
        Set<String> listed = listed();
        // The purges before a first load cannot have left a row behind.
        boolean hasRows = !from.seq().equals(Seqs.BEGINNING);
        // What survived the purge of some revisions, or was written again, comes through the feed.
        Set<String> gone =
                database.unknown(List.copyOf(Sets.difference(listed, tombstoned)), hasRows && info.hasReplicas());
        boolean complete = !listed.isEmpty() && mostNew <= listLimit();
        tombstoned.retainAll(listed);
        tombstoned.addAll(gone);
        long end = System.nanoTime();
        nextReadNanos = end + (end - start) * REST_PER_WORK;
        recheckDelay = mostNew > 0 ? FIRST_RECHECK : Comparators.min(LAST_RECHECK, recheckDelay.multipliedBy(2));
        nextRecheckNanos = end + recheckDelay.toNanos();
        Position to = counted(from, info);
        if (!complete && hasRows) {
            to = Reconciliation.GONE.request(to);
        }
        return new ChangePage(
                database.name(), from, to, gone.stream().map(Change::purged).toList(), false, 0);
    }

    /**
     * The list is only a shortcut. Its request waits for every replica, a frozen one too, and CouchDB 3.4.0 to 3.4.2 fail
     * for good once compaction has trimmed it.
     */
    private Set<String> listed() throws InterruptedException {
        try {
            HttpReply reply = database.server().get(database.url("_purged_infos"));
            listFailed = false;
            return reply.isOk()
                    ? reply.tree().path("purged_infos").elements().stream()
                            .map(purge -> purge.text("id"))
                            .collect(toSet())
                    : Set.of();
        } catch (ServerException | RequestLimits.Exceeded e) {
            listFailed = true;
            return Set.of();
        }
    }

    /** Each shard trims its own list, to no fewer entries than this. It is 0 for a user who may not read it. */
    private long listLimit() throws InterruptedException {
        HttpReply reply = database.server().get(database.url("_purged_infos_limit"));
        return reply.isOk() ? Seqs.counter(new String(reply.body(), UTF_8)) : 0;
    }
}
