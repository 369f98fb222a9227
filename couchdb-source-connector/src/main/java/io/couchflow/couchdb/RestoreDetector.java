// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a database still has the past that a position was read from. CouchDB takes any seq without a word, even
 * one from a database that has since been recreated or restored.
 */
final class RestoreDetector {
    private static final String INSTANCE = "instance";
    /** The last document that was sent. A database that has lost that revision has lost its past. */
    private static final String WITNESS_ID = "witness.id";

    private static final String WITNESS_REV = "witness.rev";
    private static final int MAX_WITNESS_CHARS = 256;

    private static final Duration RECHECK_PAUSE = Duration.ofSeconds(1);
    private static final int RECHECKS = 3;
    /** A replica that is behind looks restored until it has caught up. */
    private static final int RECHECKS_WITH_REPLICAS = 60;

    private final RemoteDatabase database;

    RestoreDetector(RemoteDatabase database) {
        this.database = database;
    }

    static Position withInstance(Position position, DatabaseInfo info) {
        return position.with(INSTANCE, info.instance());
    }

    /** The position after a page. A witness speaks only of the replicas that it came from, so it goes at a failover. */
    static Position withWitness(ChangePage page) {
        for (Change change : Lists.reverse(page.changes())) {
            if (change.json() != null && change.rev() != null && change.id().length() <= MAX_WITNESS_CHARS) {
                return page.to().with(WITNESS_ID, change.id()).with(WITNESS_REV, change.rev());
            }
        }
        return nameSameReplicas(page.from().seq(), page.to().seq()) ? page.to() : withoutWitness(page.to());
    }

    static Position withoutWitness(Position position) {
        return position.with(WITNESS_ID, null).with(WITNESS_REV, null);
    }

    /**
     * What became of the database, or nothing if it is the same one.
     *
     * @param askWitness whether to spend a request on looking for the last document that was sent
     */
    Optional<String> loss(Position position, DatabaseInfo info, boolean askWitness) throws InterruptedException {
        Optional<String> loss = suspicion(position, info, askWitness);
        for (int i = 0; loss.isPresent() && i < (info.hasReplicas() ? RECHECKS_WITH_REPLICAS : RECHECKS); i++) {
            Thread.sleep(RECHECK_PAUSE.toMillis());
            loss = suspicion(position, database.info(), true);
        }
        return loss;
    }

    private Optional<String> suspicion(Position position, DatabaseInfo info, boolean askWitness)
            throws InterruptedException {
        String instance = position.mark(INSTANCE);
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
        if (Purges.wereUndone(position, info) && info.copies() == 1) {
            return Optional.of("was restored from a backup or created again: it has had fewer purges than before");
        }
        String id = position.mark(WITNESS_ID);
        String rev = position.mark(WITNESS_REV);
        if (askWitness
                && id != null
                && rev != null
                && !Purges.mayBeNew(position, info)
                && isLost(id, rev)
                && (!info.hasReplicas() || areUp(position))) {
            return Optional.of("was restored from a backup or created again: it no longer has revision " + rev + " of "
                    + Json.quote(id));
        }
        return Optional.empty();
    }

    /** Before CouchDB 3.3 every database's instance is "0", and an upgrade changes that. */
    private static boolean isKnown(@Nullable String instance) {
        return instance != null && !instance.isEmpty() && !instance.equals("0");
    }

    /** A revision far enough behind the winner is dropped from the history, and one that lost a conflict is not. */
    private boolean isLost(String id, String rev) throws InterruptedException {
        String winner = database.revisions(List.of(id)).get(id);
        return (winner == null || (!winner.equals(rev) && Seqs.counter(winner) <= Seqs.counter(rev)))
                && !new Revisions(database).unknown(Map.of(id, rev)).isEmpty();
    }

    /** Whether a position's own replicas answer. The others may never have had the witness. */
    private boolean areUp(Position position) throws InterruptedException {
        return nameSameReplicas(
                position.seq(),
                new ChangesRequests(database).first(position.seq()).next());
    }

    private static boolean nameSameReplicas(String seq, String other) {
        return ShardCounters.of(seq).keySet().equals(ShardCounters.of(other).keySet());
    }
}
