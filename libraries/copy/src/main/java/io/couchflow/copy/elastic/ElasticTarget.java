// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Placement;
import io.couchflow.copy.Reshape;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.Target;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.ChangePage;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.NaturalKinds;
import io.couchflow.tables.flatten.SearchDocument;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The writer for Elasticsearch. A page's checkpoint follows its documents, so after a kill the page is written again.
 * That is harmless: each action replaces or deletes a whole document, and {@link Placement} clears the other indices.
 */
final class ElasticTarget implements Target {
    private record Adopted(CheckpointLease lease, Indices indices) {}

    private final SearchClient client;

    private final Consumer<String> warnings;
    private final ShapeSettings shape;
    private final ColumnRules rules;
    private final StateIndex state;
    private final IndexEditor editor;
    private final BulkWriter bulks;
    private final RunHeartbeat heartbeat;
    private final Placement placement;
    private final Map<String, Adopted> adopted = new HashMap<>();
    private final Set<String> written = new HashSet<>();
    private final Set<String> caughtUp = new HashSet<>();

    ElasticTarget(SearchClient client, CopyPlan plan, Consumer<String> warnings) {
        this.client = client;
        this.warnings = warnings;
        this.placement = new Placement(client::catalog, plan);
        this.shape = ShapeSettings.of(plan);
        this.rules = TableSettings.columns(plan.config());
        this.state = new StateIndex(client);
        this.editor = new IndexEditor(client, table -> ElasticDestination.indexOf(table.name()));
        this.bulks = new BulkWriter(client, warnings);
        state.ensure();
        this.heartbeat = new RunHeartbeat(state);
    }

    @Override
    public Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
        Map<String, Checkpoint> found = new HashMap<>();
        for (String database : new TreeSet<>(databases)) {
            CheckpointLease lease = CheckpointLease.take(state, database, heartbeat)
                    .orElseThrow(() -> TargetException.secondRun(Json.quote(database), client.destination()));
            adopted.put(database, new Adopted(lease, new Indices(client, database)));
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
        placement.adopted(databases);
        for (String database : found.keySet()) {
            Adopted copy = copyOf(database);
            copy.indices().require(tables(database), copy.lease().indices());
        }
        drop(Sets.difference(databases, found.keySet()));
        return found;
    }

    /** Clears the checkpoint before the indices, so that after a kill the next start drops the rest. */
    private void drop(Set<String> databases) {
        Set<String> old = new HashSet<>();
        for (String database : databases) {
            // The catalog is read first, so that no index is dropped if it is unreadable.
            tables(database).forEach(table -> old.add(table.name()));
            copyOf(database).lease().save(null, 0);
            copyOf(database).indices().dropAll(warnings);
        }
        if (!old.isEmpty()) {
            new ElasticCatalogLog(state).erase(old);
            placement.forget();
        }
    }

    @Override
    public void write(ChangePage page) {
        String database = page.database();
        CheckpointLease lease = copyOf(database).lease();
        Indices indices = copyOf(database).indices();
        Checkpoint next = new Checkpoint(page.to(), shape);
        if (!page.changes().isEmpty() || !lease.isAt(next)) {
            Map<Table, Placement.Edits> edits = placement.of(page);
            List<Table> tables = tables(database);
            if (indices.prepare(tables, lease)) {
                // From now on a missing index has been dropped.
                lease.save(lease.checkpoint().orElse(new Checkpoint(page.from(), shape)), tables.size());
            }
            bulks.send(
                    edits.entrySet().stream().flatMap(edit -> actions(indices.aliasOf(edit.getKey()), edit.getValue())),
                    lease.version());
            lease.save(next, tables.size());
            written.add(database);
        }
        if (page.caughtUp() && caughtUp.add(database) && written.contains(database)) {
            indices.refresh();
        }
    }

    private Stream<BulkAction> actions(String alias, Placement.Edits edits) {
        return Stream.concat(
                edits.deletes().stream().map(key -> BulkAction.delete(alias, key.id())),
                edits.puts().stream().map(change -> BulkAction.of(alias, change, rules)));
    }

    private Adopted copyOf(String database) {
        return requireNonNull(adopted.get(database));
    }

    /** Documents stay nested here, so only a mask changes a field's type. */
    @Override
    public List<String> planReshape(String database) {
        return tables(database).stream()
                .flatMap(table -> editor.maskedFields(table, rules.redactor(), false).stream()
                        .map(field -> "The field " + Json.quote(table.name() + "." + field) + " changes to text."))
                .toList();
    }

    @Override
    public void beginReshape(String database) {
        tables(database).forEach(table -> editor.maskedFields(table, rules.redactor(), true));
    }

    @Override
    public List<String> finishReshape(String database) {
        return new Reshape(placement.catalog(), tables(database), rules, List.of(editor), NaturalKinds.UNKNOWN)
                .finish(true);
    }

    @Override
    public List<Table> tables(String database) {
        return placement.catalog().tablesOf(database);
    }

    @Override
    public List<String> notes() {
        long count = bulks.storedAsText();
        return count < 2
                ? List.of()
                : List.of(count + " documents were stored as text. The query _exists_:" + SearchDocument.REFUSAL
                        + " finds them.");
    }

    @Override
    public void close() {
        bulks.close();
        try (client) {
            heartbeat.close();
        }
    }
}
