// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A row for each database that names the run that has it, and counts for as long as that run's {@link RunRow} exists.
 *
 * <p>The rows lie among the checkpoints, under keys that no database can have, so that a role needs no right to any
 * further table.
 */
final class ServerLease implements Lease {
    private static final String PREFIX = ":lease ";
    private static final int KEYS_PER_STATEMENT = 500;

    private final SqlSession session;
    private final RunRow row;
    private final RunFile file;
    private final String holder;
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    ServerLease(SqlSession session, NetworkDatabase server) {
        this.session = session;
        this.row = new RunRow(session, server, UUID.randomUUID());
        this.holder = "{\"version\":1,\"run\":\"" + row.run() + "\"}";
        row.create();
        this.file = new RunFile(row.run());
        session.fence(row::fence);
    }

    @Override
    public void take(Set<String> databases) {
        for (List<String> some : Iterables.partition(new TreeSet<>(databases), KEYS_PER_STATEMENT)) {
            List<String> keys = Lists.transform(some, database -> PREFIX + database);
            while (!tryTake(keys)) {
                // Another run took a key first. The next attempt pings that run.
            }
            held.addAll(keys);
        }
    }

    private boolean tryTake(List<String> keys) {
        Map<String, List<String>> byHolder = new HashMap<>();
        session.query(
                        "SELECT source, checkpoint FROM couchflow_checkpoints WHERE source IN "
                                + SqlSession.placeholders(keys.size()) + " ORDER BY source",
                        keys.toArray())
                .forEach(lease -> byHolder.computeIfAbsent(lease.get(1), unused -> new ArrayList<>())
                        .add(lease.get(0)));
        byHolder.forEach((other, itsKeys) -> {
            UUID run = UUID.fromString(CheckpointTable.field(other, "run"));
            if (!run.equals(row.run()) && !new RunRow(session, row.server(), run).evict()) {
                throw TargetException.secondRun(Json.quote(itsKeys.get(0).substring(PREFIX.length())), row.server());
            }
        });
        return session.writeUnlessDuplicate(() -> {
            byHolder.forEach(this::delete);
            session.update(
                    "INSERT INTO couchflow_checkpoints (source, checkpoint) VALUES "
                            + SqlSession.placeholders(keys.size(), 2),
                    keys.stream().flatMap(key -> List.of(key, holder).stream()).toArray());
        });
    }

    private void delete(String ofHolder, List<String> keys) {
        session.update(
                "DELETE FROM couchflow_checkpoints WHERE checkpoint = ? AND source IN "
                        + SqlSession.placeholders(keys.size()),
                Lists.asList(ofHolder, keys.toArray()).toArray());
    }

    @Override
    public void renew() {
        row.answerPing();
    }

    @Override
    public void release() {
        session.write(() -> {
            Iterables.partition(held, KEYS_PER_STATEMENT).forEach(keys -> delete(holder, keys));
            row.delete();
        });
    }

    @Override
    public void close() {
        file.close();
    }
}
