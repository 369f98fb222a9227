// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.elastic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Placement;
import io.couchflow.copy.Reshape;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.Target;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.json.Json;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.NaturalKinds;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.SearchDocument;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The writer for Elasticsearch. A page's checkpoint follows its documents, so after a kill the page is written again.
 * That is harmless: each action replaces or deletes a whole document, and {@link Placement} clears the other indices.
 */
final class ElasticTarget implements Target {
    private final SearchClient client;

    private final CopyPlan plan;
    private final ShapeSettings shape;
    private final ColumnRules rules;
    private final IndexEditor editor;
    private final BulkWriter bulks;
    private final IndexOwners owners;
    private final Placement placement;
    private final Set<String> written = new HashSet<>();
    private final Set<String> caughtUp = new HashSet<>();

    ElasticTarget(SearchClient client, CopyPlan plan, Consumer<String> warnings) {
        this.client = client;
        this.plan = plan;
        this.placement = new Placement(client::catalog, plan);
        this.shape = ShapeSettings.of(plan);
        this.rules = TableSettings.columns(plan.config());
        this.editor = new IndexEditor(client, table -> ElasticDestination.indexOf(table.name()));
        this.bulks = new BulkWriter(client, warnings);
        this.owners = new IndexOwners(client, plan, placement, bulks, warnings);
    }

    @Override
    public Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
        return owners.adopt(databases, reset);
    }

    @Override
    public void write(ChangePage page) {
        String database = page.database();
        CheckpointLease lease = owners.leaseOf(database);
        Indices indices = owners.indicesOf(database);
        Checkpoint next = new Checkpoint(page.to(), shape);
        if (!page.changes().isEmpty() || !lease.isAt(next)) {
            Map<Table, Placement.Edits> edits = placement.of(page);
            List<Table> tables = tables(database);
            owners.prepare(database, tables, page.from());
            if (lease.checkpoint().isEmpty() && !page.changes().isEmpty()) {
                // A database without a checkpoint has no documents in shared indices.
                lease.save(new Checkpoint(page.from(), shape), tables.size());
            }
            Instant now = page.changes().isEmpty() ? Instant.EPOCH : now(lease);
            bulks.send(
                    edits.entrySet().stream()
                            .flatMap(edit -> actions(database, indices.aliasOf(edit.getKey()), edit.getValue(), now)),
                    lease.version());
            lease.save(next, tables.size());
            written.add(database);
        }
        if (page.caughtUp() && caughtUp.add(database) && written.contains(database)) {
            indices.refresh();
        }
    }

    private Instant now(CheckpointLease lease) {
        return rules.system().has(Column.Role.SYNCED_AT) ? lease.now() : Instant.EPOCH;
    }

    private Stream<BulkAction> actions(String database, String alias, Placement.Edits edits, Instant now) {
        KeptDocuments kept = new KeptDocuments(client, rules, alias, now);
        Stream<BulkAction> puts = edits.puts().stream().flatMap(change -> {
            RowKey key = plan.keyOf(database, change.id());
            SearchDocument document = SearchDocument.parse(requireNonNull(change.json()), key, change.rev(), rules);
            if (!document.isDeleted()) {
                return Stream.of(BulkAction.put(alias, document, now));
            }
            return keepsDeleted() ? kept.mark(List.of(key.id())) : BulkAction.deletes(alias, List.of(key.id()));
        });
        return Streams.concat(
                BulkAction.deletes(alias, Lists.transform(edits.deletes(), RowKey::id)),
                kept.mark(Lists.transform(edits.marks(), RowKey::id)),
                puts);
    }

    private boolean keepsDeleted() {
        return rules.system().has(Column.Role.DELETED);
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
        // The source no longer has the documents that were kept, so no rewrite reaches them.
        Map<String, Object> marked = IndexQueries.term(Column.DELETED, true);
        Map<String, Object> own = plan.sharesTables()
                ? Map.of("bool", Map.of("filter", List.of(marked, IndexQueries.ofDatabase(database))))
                : marked;
        owners.prepare(database, tables(database), Position.of("0"));
        Instant now = now(owners.leaseOf(database));
        for (Table table : tables(database)) {
            String alias = owners.indicesOf(database).aliasOf(table);
            KeptDocuments kept = new KeptDocuments(client, rules, alias, now);
            bulks.edit(
                    alias,
                    own,
                    keepsDeleted() ? kept::rewrite : ids -> BulkAction.deletes(alias, ids),
                    owners.leaseOf(database).version());
        }
    }

    @Override
    public List<String> finishReshape(String database) {
        return new Reshape(placement.catalog(), tables(database), rules, List.of(editor), NaturalKinds.UNKNOWN)
                .finish(true);
    }

    @Override
    public List<Table> tables(String database) {
        return placement.catalog().tablesOf(plan.sourceOf(database));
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
            owners.close();
        }
    }
}
