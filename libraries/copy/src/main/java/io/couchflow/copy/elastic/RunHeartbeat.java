// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.sql.LeaseRenewer;
import io.couchflow.sql.RunFile;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Shows that this run is alive, and finds out whether another is. The cluster has no session that ends with its client,
 * so a run keeps rewriting a record. Taking a live run for dead costs no row: see {@link CheckpointLease}.
 */
final class RunHeartbeat implements AutoCloseable {
    private static final Duration EXPIRY = LeaseRenewer.INTERVAL.multipliedBy(5);
    /** A killed process takes a moment to let go of its file. */
    private static final Duration LOCK_RELEASE_DELAY = Duration.ofSeconds(1);

    private static final Duration POLL = Duration.ofMillis(100);

    final UUID run = UUID.randomUUID();

    private final StateIndex state;
    private final RunFile file = new RunFile(run);
    private final LeaseRenewer renewer;
    private volatile boolean released;

    RunHeartbeat(StateIndex state) {
        this.state = state;
        Runnable beat = () -> state.put(id(run), Map.of(), null);
        try {
            beat.run();
        } catch (RuntimeException e) {
            file.close();
            RunFile.forget(run);
            throw e;
        }
        renewer = new LeaseRenewer(beat, () -> {
            state.delete(id(run));
            released = true;
        });
    }

    /** Watches another run until it shows a sign of life, or none. */
    boolean hasEnded(UUID other) {
        // One more beat may have been under way when it was killed.
        Set<String> beats = new HashSet<>();
        long start = System.nanoTime();
        long lastBeat = start;
        for (Optional<StateIndex.Entry> seen = state.get(id(other)); seen.isPresent(); seen = state.get(id(other))) {
            long now = System.nanoTime();
            lastBeat = beats.add(seen.get().unchanged()) ? now : lastBeat;
            RunFile.Sign sign = RunFile.of(other);
            if (sign == RunFile.Sign.ENDED || (sign == RunFile.Sign.NONE && now - lastBeat > EXPIRY.toNanos())) {
                state.delete(id(other));
                RunFile.forget(other);
                return true;
            }
            if (beats.size() > 2 || (sign == RunFile.Sign.ALIVE && now - start > LOCK_RELEASE_DELAY.toNanos())) {
                return false;
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
        return true;
    }

    private static String id(UUID run) {
        return "run:" + run;
    }

    /** Lets go of all this run's databases. */
    @Override
    public void close() {
        try (file) {
            renewer.close();
        }
        if (released) {
            RunFile.forget(run);
        }
    }
}
