// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.Position;
import io.couchflow.feed.lag.LagResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One connector's offsets, as they were last read. A worker logs over a hundred lines each time that its REST API is
 * asked for them. So they are taken from the plugin's answers, and asked for only where those lack them.
 */
final class CommittedOffsets {
    /** Offsets that nothing is expected to move are read once in so many commit intervals. */
    private static final int IDLE_INTERVALS = 5;

    private final ConnectClient worker;
    private final long commitMs;
    private Map<String, Position> positions = Map.of();
    private @Nullable String failure;
    private long readTime;
    private List<Object> situation = List.of();
    private boolean comeWithLags;
    private boolean behind;

    CommittedOffsets(ConnectClient worker, Duration commitInterval) {
        this.worker = worker;
        this.commitMs = commitInterval.toMillis();
    }

    void readIfDue(long time, Connector connector) {
        boolean expected = failure != null || (behind && connector.isRunning());
        boolean old = time - readTime >= (expected ? commitMs / 2 : commitMs * IDLE_INTERVALS);
        if (situation.equals(connector.situation()) && (comeWithLags || !old)) {
            return;
        }
        situation = connector.situation();
        readTime = time;
        try {
            positions = connector.positions(worker.offsets(connector.name()));
            failure = null;
        } catch (CouchflowException e) {
            failure = String.valueOf(e.getMessage());
        }
    }

    void takeFrom(long time, LagResponse answer) {
        Map<String, Position> committed = answer.committed();
        if (committed != null) {
            positions = committed;
            failure = null;
            readTime = time;
        }
        comeWithLags = committed != null || (comeWithLags && answer.problem() != null && !answer.refused());
        behind = answer.lags().values().stream().anyMatch(lag -> lag.count() > 0);
    }

    /** By database, or by {@code topic-partition}. */
    Map<String, Position> positions() {
        return positions;
    }

    /** Why the last read failed, if it did. */
    @Nullable
    String failure() {
        return failure;
    }

    /** For how long a commit may have gone unseen. */
    Duration age(long time) {
        return Duration.ofMillis(Math.min(time - readTime, commitMs));
    }
}
