// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.CouchDbMarks.LAST_SENT;

import com.google.common.collect.Lists;
import io.couchflow.couchdb.CouchDbMarks.Revision;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Detects that a database was recreated or restored since a position was read from it. CouchDB gives no error for a
 * seq from before that.
 */
final class RestoreDetector {
    private static final int MAX_STORED_ID_CHARS = 256;

    private static final Duration RECHECK_PAUSE = Duration.ofSeconds(1);
    private static final int RECHECKS = 3;
    /** A replica that is behind looks restored until it has caught up. */
    private static final int RECHECKS_WITH_REPLICAS = 60;

    private final RemoteDatabase database;

    RestoreDetector(RemoteDatabase database) {
        this.database = database;
    }

    /** The position after a page. Other replicas may lack the last document sent, so it is dropped at a failover. */
    static Position withLastSent(ChangePage page) {
        for (Change change : Lists.reverse(page.changes())) {
            if (change.json() != null && change.rev() != null && change.id().length() <= MAX_STORED_ID_CHARS) {
                return page.to().with(LAST_SENT, new Revision(change.id(), change.rev()));
            }
        }
        return nameSameReplicas(page.from().seq(), page.to().seq())
                ? page.to()
                : page.to().without(LAST_SENT);
    }

    /**
     * What happened to the database, as the end of a sentence. Empty if it is the same one.
     *
     * @param checkLastSent whether to spend a request on looking for the last document that was sent
     */
    Optional<String> detect(Position position, DatabaseInfo info, boolean checkLastSent) throws InterruptedException {
        Optional<String> sign = findSign(position, info, checkLastSent);
        for (int i = 0; sign.isPresent() && i < (info.hasReplicas() ? RECHECKS_WITH_REPLICAS : RECHECKS); i++) {
            Thread.sleep(RECHECK_PAUSE.toMillis());
            sign = findSign(position, database.info(), true);
        }
        return sign;
    }

    /** Whether there is no sign of a restore, and a position's own replicas answer. It waits for nothing. */
    boolean canResume(Position position) throws InterruptedException {
        DatabaseInfo info = database.info();
        return findSign(position, info, true).isEmpty() && (!info.hasReplicas() || replicasAreUp(position));
    }

    /** Like {@link #detect}, but it does not wait for a replica that is behind. */
    Optional<String> findSign(Position position, DatabaseInfo info, boolean checkLastSent) throws InterruptedException {
        String instance = position.get(CouchDbMarks.INSTANCE).orElse("");
        if (isKnown(instance) && isKnown(info.instance()) && !info.instance().equals(instance)) {
            return Optional.of("was deleted and created again");
        }
        long read = Seqs.counter(position.seq());
        long present = Seqs.counter(info.updateSeq());
        // Replicas count for themselves, so among them a lower count proves nothing.
        if (present < read && info.copies() == 1) {
            return Optional.of("was restored from a backup or created again: it has had " + present + " updates, but "
                    + read + " were read from it");
        }
        if (info.purges() < Purges.count(position) && info.copies() == 1) {
            return Optional.of("was restored from a backup or created again: it has had fewer purges than before");
        }
        Revision sent = position.get(LAST_SENT).orElse(null);
        if (checkLastSent
                && sent != null
                && !Purges.mayBeNew(position, info)
                && isLost(sent.id(), sent.rev())
                && (!info.hasReplicas() || replicasAreUp(position))) {
            return Optional.of("was restored from a backup or created again: it no longer has revision " + sent.rev()
                    + " of " + Json.quote(sent.id()));
        }
        return Optional.empty();
    }

    /** Before CouchDB 3.3 every database's instance is "0", and an upgrade changes that. */
    private static boolean isKnown(String instance) {
        return !instance.isEmpty() && !instance.equals("0");
    }

    /** Only a revision that is not behind the winner can count as lost, since CouchDB prunes old ones from the history. */
    private boolean isLost(String id, String rev) throws InterruptedException {
        String winner = database.revisions(List.of(id)).get(id);
        return (winner == null || (!winner.equals(rev) && Seqs.counter(winner) <= Seqs.counter(rev)))
                && !new Revisions(database).unknown(Map.of(id, rev)).isEmpty();
    }

    /** Whether a position's own replicas answer. The others may never have had the last document sent. */
    private boolean replicasAreUp(Position position) throws InterruptedException {
        return nameSameReplicas(
                position.seq(),
                new ChangesRequests(database).first(position.seq()).next());
    }

    private static boolean nameSameReplicas(String seq, String other) {
        return ShardCounters.of(seq).keySet().equals(ShardCounters.of(other).keySet());
    }
}
