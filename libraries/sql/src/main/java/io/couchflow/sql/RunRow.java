// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import io.couchflow.errors.TargetException.Reason;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * The row by which a run may write to a server. Each of its writes locks the row first, so once another run has deleted
 * it, none can commit.
 *
 * <p>Behind a pooler nothing on the server ends with the client. So another run finds out whether this one lives by a
 * ping: it makes the row's count odd, and a live run makes it even again. An idle run only reads.
 */
record RunRow(SqlSession session, NetworkDatabase server, UUID run) {
    private static final Duration PING_TIMEOUT = LeaseRenewer.INTERVAL.multipliedBy(4);
    /** A killed run's last statement may wait this long for a lock before the server rolls it back. */
    private static final Duration ROLLBACK_TIMEOUT = Duration.ofSeconds(12);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private enum State {
        GONE,
        /** In a transaction. */
        BUSY,
        ANSWERED,
        SILENT
    }

    /** First tries each statement that a run needs, since under row-level security an UPDATE or DELETE can miss without an error. */
    void create() {
        session.write(() -> {
            insert();
            store(1);
            delete();
            insert();
        });
    }

    private void insert() {
        new CheckpointTable(session).insert(key(), json(0));
    }

    /** Locks the row until the transaction ends, and answers any ping. */
    void fence(TransactionKind kind) {
        if (kind == TransactionKind.ALTER) {
            server.lockForAlter(session, run);
        }
        long count = count(" FOR UPDATE")
                .orElseThrow(() -> server.failure(Reason.OUTAGE, "another run has taken this one's place"));
        if (count % 2 == 1) {
            store(count + 1);
        }
    }

    void answerPing() {
        if (count("").filter(count -> count % 2 == 1).isPresent()) {
            session.write(() -> {});
        }
    }

    void delete() {
        requireRowChanged("DELETE", new CheckpointTable(session).delete(key()));
    }

    private void requireRowChanged(String command, boolean changed) {
        if (!changed) {
            throw server.failure(
                    Reason.TARGET,
                    "row-level security on couchflow_checkpoints lets this role " + command
                            + " no row. Give it policies there FOR SELECT and FOR " + command + " with USING (true)");
        }
    }

    /** Deletes another run's row, unless that run shows a sign of life. */
    boolean evict() {
        Ping ping = new Ping();
        long start = System.nanoTime();
        while (true) {
            RunFile.Sign sign = RunFile.of(run);
            State state = session.write(connection -> ping.step(sign));
            if (state == State.GONE) {
                RunFile.forget(run);
                return true;
            }
            boolean late = System.nanoTime() - start
                    > (sign == RunFile.Sign.ENDED ? ROLLBACK_TIMEOUT : PING_TIMEOUT).toNanos();
            if (state == State.ANSWERED || (late && (state == State.BUSY || sign == RunFile.Sign.ALIVE))) {
                return false;
            }
            session.pause(POLL_INTERVAL);
        }
    }

    private final class Ping {
        private long sent = -1;
        private long sentAt;

        State step(RunFile.Sign sign) {
            Optional<Long> count = count(" FOR UPDATE SKIP LOCKED");
            if (count.isEmpty()) {
                if (sign != RunFile.Sign.ALIVE) {
                    server.endStalledHolder(session, key());
                }
                return count("").isEmpty() ? State.GONE : State.BUSY;
            }
            if (server.isLockedForAlter(session, run)) {
                return State.BUSY;
            }
            if (sent < 0) {
                sent = count.get() | 1;
                sentAt = System.nanoTime();
                if (sent != count.get()) {
                    store(sent);
                }
            }
            if (sign != RunFile.Sign.ENDED && count.get() > sent) {
                return State.ANSWERED;
            }
            if (sign == RunFile.Sign.ENDED
                    || (sign == RunFile.Sign.NONE && System.nanoTime() - sentAt > PING_TIMEOUT.toNanos())) {
                delete();
                return State.GONE;
            }
            return State.SILENT;
        }
    }

    private Optional<Long> count(String locking) {
        return new CheckpointTable(session)
                .get(key(), locking)
                .map(json -> Long.parseLong(CheckpointTable.field(json, "pings")));
    }

    private void store(long count) {
        requireRowChanged("UPDATE", new CheckpointTable(session).update(key(), json(count)));
    }

    private String key() {
        return ":run " + run;
    }

    private static String json(long count) {
        return "{\"version\":1,\"pings\":" + count + "}";
    }
}
