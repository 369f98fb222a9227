// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Guards against a copy of a shard that is behind the others. With one copy it does nothing. */
final class Replicas {
    private static final Duration LAG = Duration.ofSeconds(2);

    private final RemoteDatabase database;
    private @Nullable Boolean several;

    Replicas(RemoteDatabase database) {
        this.database = database;
    }

    /** Gives the other copies time to take a write that one has shown. */
    void awaitLag() throws InterruptedException {
        if (areSeveral()) {
            Thread.sleep(LAG.toMillis());
        }
    }

    /** Leaves out the changes that a quorum knows a later revision of. That revision is still to come in the feed. */
    List<Change> current(List<Change> changes) throws InterruptedException {
        if (changes.isEmpty() || !areSeveral()) {
            return changes;
        }
        Map<String, String> winners = database.revisions(Lists.transform(changes, Change::id));
        return changes.stream()
                .filter(change -> !isSuperseded(change.rev(), winners.get(change.id())))
                .toList();
    }

    /** A winner of a lower generation may only mean that the quorum is behind the feed's copy. */
    private static boolean isSuperseded(@Nullable String rev, @Nullable String winner) {
        return rev != null && winner != null && Seqs.counter(winner) > Seqs.counter(rev);
    }

    private boolean areSeveral() throws InterruptedException {
        if (several == null) {
            several = database.info().copies() > 1;
        }
        return several;
    }
}
