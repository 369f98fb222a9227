// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Placement;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.Target;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.SystemColumns;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The databases that a run has taken, each with its checkpoint and with the indices that it owns or shares. */
final class IndexOwners implements AutoCloseable {
    /** In front of their name, it keys the record of shared indices, which one run holds. No database has a colon. */
    private static final String SHARED = ":";

    /** A database, or a set of shared indices. */
    private record Adopted(CheckpointLease lease, Indices indices) {}

    private final SearchClient client;
    private final CopyPlan plan;
    private final Placement placement;
    private final BulkWriter bulks;
    private final Consumer<String> warnings;
    private final ShapeSettings shape;
    private final SystemColumns system;
    private final StateIndex state;
    private final RunHeartbeat heartbeat;
    private final Map<String, Adopted> adopted = new HashMap<>();

    IndexOwners(SearchClient client, CopyPlan plan, Placement placement, BulkWriter bulks, Consumer<String> warnings) {
        this.client = client;
        this.plan = plan;
        this.placement = placement;
        this.bulks = bulks;
        this.warnings = warnings;
        this.shape = ShapeSettings.of(plan);
        this.system = TableSettings.columns(plan.config()).system();
        this.state = new StateIndex(client);
        state.ensure();
        this.heartbeat = new RunHeartbeat(state);
    }

    /** See {@link Target#adopt}. */
    Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
        Map<String, Checkpoint> found = new HashMap<>();
        for (String database : new TreeSet<>(databases)) {
            adopted.put(database, take(database, database));
            CheckpointLease lease = leaseOf(database);
            if (!reset.contains(database)) {
                // An index has no columns, but a checkpoint of 0.1.0 may name some.
                lease.checkpoint()
                        .ifPresent(checkpoint -> found.put(
                                database,
                                new Checkpoint(
                                        checkpoint.position(),
                                        checkpoint.shape().without(TableSettings.COLUMNS))));
            }
        }
        found.forEach((database, stored) -> shape.requireSameTables(stored.shape(), database));
        Adopted shared = plan.sharesTables() ? shared(shape.into()) : null;
        placement.adopted(databases);
        Set<String> fresh = Sets.difference(databases, found.keySet());
        leaveSharedIndices(fresh);
        drop(fresh);
        if (shared == null) {
            found.keySet()
                    .forEach(database -> ownerOf(database)
                            .indices()
                            .require(
                                    placement.catalog().tablesOf(database),
                                    leaseOf(database).indices()));
        } else if (CheckpointLease.peek(state, shape.into())
                .filter(own -> own.shape().into().isEmpty())
                .isPresent()) {
            throw shape.nameIsTaken();
        } else {
            shared.indices()
                    .require(
                            placement.catalog().tablesOf(shape.into()),
                            shared.lease().indices());
        }
        return found;
    }

    private Adopted take(String key, String name) {
        CheckpointLease lease = CheckpointLease.take(state, key, heartbeat)
                .orElseThrow(() -> TargetException.secondRun(Json.quote(name), client.destination()));
        return new Adopted(lease, new Indices(client, name, system));
    }

    private Adopted shared(String into) {
        return adopted.computeIfAbsent(SHARED + into, key -> take(key, into));
    }

    CheckpointLease leaseOf(String database) {
        return requireNonNull(adopted.get(database)).lease();
    }

    /** What holds the indices that a database's documents go to. */
    private Adopted ownerOf(String database) {
        return plan.sharesTables() ? shared(shape.into()) : requireNonNull(adopted.get(database));
    }

    /** Deletes the databases' documents from shared indices, or drops the indices if no other database is in them. */
    private void leaveSharedIndices(Set<String> databases) {
        SetMultimap<String, String> leaving = HashMultimap.create();
        for (String database : databases) {
            CheckpointLease lease = leaseOf(database);
            if (!lease.into().isEmpty()) {
                leaving.put(lease.into(), database);
                Adopted unused = shared(lease.into());
                // After a kill, the database is read from its start, and a reset still finds its documents.
                lease.save(
                        new Checkpoint(
                                Position.of("0"),
                                lease.checkpoint().orElseThrow().shape()),
                        0);
            }
        }
        Map<String, String> all = leaving.isEmpty() ? Map.of() : CheckpointLease.intoOfEach(state);
        Multimaps.asMap(leaving).forEach((into, some) -> {
            Adopted shared = shared(into);
            if (all.entrySet().stream()
                    .anyMatch(other -> other.getValue().equals(into)
                            && !other.getKey().startsWith(SHARED)
                            && !some.contains(other.getKey()))) {
                List<Table> tables = placement.catalog().tablesOf(into);
                prepare(shared, tables, Position.of("0"));
                for (Table table : tables) {
                    String alias = shared.indices().aliasOf(table);
                    some.forEach(database -> bulks.edit(
                            alias,
                            IndexQueries.ofDatabase(database),
                            ids -> BulkAction.deletes(alias, ids),
                            leaseOf(database).version()));
                }
            } else {
                dropIndices(Map.of(into, shared));
            }
            some.forEach(database -> leaseOf(database).save(null, 0));
        });
    }

    /** Drops the databases' own indices. */
    private void drop(Set<String> databases) {
        Map<String, Adopted> owners = new HashMap<>();
        for (String database : databases) {
            boolean hasTables = !placement.catalog().tablesOf(database).isEmpty();
            if (!hasTables || CheckpointLease.peek(state, SHARED + database).isEmpty()) {
                owners.put(database, requireNonNull(adopted.get(database)));
            } else if (!plan.sharesTables()) {
                throw ShapeSettings.nameIsShared(database);
            }
        }
        dropIndices(owners);
    }

    /** Clears the checkpoint before the indices, so that after a kill the next start drops the rest. */
    private void dropIndices(Map<String, Adopted> owners) {
        Set<String> old = new HashSet<>();
        owners.forEach((source, owner) -> {
            // The catalog is read first, so that no index is dropped if it is unreadable.
            placement.catalog().tablesOf(source).forEach(table -> old.add(table.name()));
            owner.lease().save(null, 0);
            owner.indices().dropAll(warnings);
        });
        if (!old.isEmpty()) {
            new ElasticCatalogLog(state).erase(old);
            placement.forget();
        }
    }

    Indices indicesOf(String database) {
        return ownerOf(database).indices();
    }

    /** Gives each of a database's tables its index. */
    void prepare(String database, List<Table> tables, Position from) {
        prepare(ownerOf(database), tables, from);
    }

    private void prepare(Adopted owner, List<Table> tables, Position from) {
        if (owner.indices().prepare(tables, owner.lease())) {
            // From now on a missing index has been dropped.
            owner.lease().save(owner.lease().checkpoint().orElse(new Checkpoint(from, shape)), tables.size());
        }
    }

    @Override
    public void close() {
        heartbeat.close();
    }
}
