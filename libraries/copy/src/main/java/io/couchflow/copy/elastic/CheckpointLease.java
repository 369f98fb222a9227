// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import io.couchflow.copy.Checkpoint;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This run's exclusive hold on a database's record in the state index, which contains the checkpoint.
 *
 * <p>Each write of the record is conditional, so a run that has been replaced cannot move the checkpoint. Each also
 * raises the version that the next documents are written with, so a bulk request that a dead run left under way
 * cannot undo a later one.
 */
final class CheckpointLease {
    private static final String RUN = "run";
    private static final String CHECKPOINT = "checkpoint";
    private static final String INDICES = "indices";
    private static final String DOCUMENT_VERSION = "document_version";

    private final StateIndex state;
    private final String database;
    private final UUID run;
    private String condition = StateIndex.NEW;
    private String checkpoint = "";
    private int indices;
    private long version;

    private CheckpointLease(StateIndex state, String database, UUID run) {
        this.state = state;
        this.database = database;
        this.run = run;
    }

    /** Empty if another run holds it and is alive. */
    static Optional<CheckpointLease> take(StateIndex state, String database, RunHeartbeat heartbeat) {
        while (true) {
            CheckpointLease lease = new CheckpointLease(state, database, heartbeat.run);
            Optional<StateIndex.Entry> stored = state.get(id(database));
            if (stored.isPresent()) {
                JsonTree fields = stored.get().fields();
                UUID last = UUID.fromString(fields.text(RUN));
                if (!last.equals(heartbeat.run) && !heartbeat.hasEnded(last)) {
                    return Optional.empty();
                }
                lease.condition = stored.get().unchanged();
                lease.checkpoint = fields.text(CHECKPOINT);
                lease.indices = Integer.parseInt(fields.text(INDICES));
                lease.version = Long.parseLong(fields.text(DOCUMENT_VERSION));
            }
            if (lease.store()) {
                return Optional.of(lease);
            }
        }
    }

    /** A database's checkpoint, whoever holds it. */
    static Optional<Checkpoint> peek(StateIndex state, String database) {
        return state.get(id(database))
                .map(stored -> stored.fields().text(CHECKPOINT))
                .filter(text -> !text.isEmpty())
                .map(Checkpoint::parse);
    }

    /** For each database, whoever holds it, {@link Checkpoint#into}. */
    static Map<String, String> intoOfEach(StateIndex state) {
        Map<String, String> all = new HashMap<>();
        state.each((id, fields) -> {
            if (id.startsWith(id(""))) {
                all.put(id.substring(id("").length()), Checkpoint.into(fields.text(CHECKPOINT)));
            }
        });
        return all;
    }

    Optional<Checkpoint> checkpoint() {
        return checkpoint.isEmpty() ? Optional.empty() : Optional.of(Checkpoint.parse(checkpoint));
    }

    /** See {@link Checkpoint#into}. */
    String into() {
        return Checkpoint.into(checkpoint);
    }

    boolean isAt(Checkpoint other) {
        return other.toJson().equals(checkpoint);
    }

    /** How many of the database's tables, in the catalog's order, have had their index made. */
    int indices() {
        return indices;
    }

    long version() {
        return version;
    }

    /** The present time, which never steps back for this database: it is stored before it is used. */
    Instant now() {
        save(checkpoint().orElse(null), indices);
        return Instant.ofEpochMilli(TimeUnit.MICROSECONDS.toMillis(version));
    }

    void save(@Nullable Checkpoint next, int madeIndices) {
        checkpoint = next == null ? "" : next.toJson();
        indices = madeIndices;
        if (!store()) {
            throw state.conflict("the checkpoint of " + Json.quote(database));
        }
    }

    private boolean store() {
        // The clock keeps it ahead of edits by hand, which add one, and of an older record that was restored.
        version = Math.max(version + 1, TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()));
        Map<String, String> fields = Map.of(
                RUN, run.toString(),
                CHECKPOINT, checkpoint,
                INDICES, Integer.toString(indices),
                DOCUMENT_VERSION, Long.toString(version));
        Optional<String> next = state.put(id(database), fields, condition);
        condition = next.orElse(condition);
        return next.isPresent();
    }

    private static String id(String database) {
        return "database:" + database;
    }
}
