// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Placement;
import io.couchflow.copy.Reshape;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.SourceSample;
import io.couchflow.copy.TableEditor;
import io.couchflow.copy.Target;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.json.FieldPath;
import io.couchflow.sql.CheckpointTable;
import io.couchflow.sql.Lease;
import io.couchflow.sql.LeaseRenewer;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.views.ViewKeeper;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.FlattenMetrics;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.NaturalKinds;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The writer for every SQL database. A page's rows and its checkpoint commit together. */
final class SqlTarget implements Target {
    private static final int SHARED_ATTEMPTS = 5;

    private final SqlSession session;
    private final CopyPlan plan;
    private final Placement placement;
    private final Consumer<String> warnings;
    private final Function<FieldPath, Optional<Kind>> valueKinds;
    private final ColumnRules rules;
    private final SqlCheckpoints checkpoints;
    private final SqlTables tables;
    private final Lease lease;
    private final LeaseRenewer renewer;
    private final SqlRows rows;
    private final SharedTables shared;
    private final boolean keepsViews;
    private final Set<String> adopted = new HashSet<>();
    private final Set<String> reshaping = new HashSet<>();
    private @Nullable Flattener flattener;
    private @Nullable FlattenMetrics metrics;
    private ViewKeeper views;
    private boolean hasReset;

    SqlTarget(SqlSession session, CopyPlan plan, Consumer<String> warnings, boolean keepsViews) {
        this.keepsViews = keepsViews;
        this.session = session;
        this.plan = plan;
        this.warnings = warnings;
        this.valueKinds = SourceSample.valueKinds(plan);
        this.placement = new Placement(() -> new Catalog(new SqlCatalogLog(session), TableNames.LOCAL), plan);
        this.rules = TableSettings.columns(plan.config());
        SqlCatalogLog.create(session);
        new CheckpointTable(session).create();
        this.checkpoints = new SqlCheckpoints(session, ShapeSettings.of(plan));
        this.tables = new SqlTables(session, plan.keepsHistory());
        this.rows = new SqlRows(session, plan.keepsHistory());
        this.shared = new SharedTables(session, checkpoints, tables, plan);
        this.views = new ViewKeeper(session, plan.metaschema());
        this.lease = session.database().lease(session);
        this.renewer = new LeaseRenewer(lease::renew, lease::release);
    }

    private Flattener flattener() {
        if (flattener == null || flattener.catalog() != placement.catalog()) {
            flattener = new Flattener(placement.catalog(), rules);
            metrics = new FlattenMetrics(flattener);
        }
        return flattener;
    }

    @Override
    public Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
        lease.take(databases);
        Map<String, Checkpoint> found = new HashMap<>();
        for (String database : Sets.difference(databases, reset)) {
            found.compute(database, (name, none) -> checkpoints.load(name));
        }
        ShapeSettings shape = ShapeSettings.of(plan);
        found.forEach((database, stored) -> shape.requireSameTables(stored.shape(), database));
        placement.adopted(databases);
        // Without a checkpoint there are no rows, but there may be empty tables that other settings made.
        drop(Sets.difference(databases, found.keySet()), !reset.isEmpty());
        shared.requireOwnName(placement.catalog(), databases);
        Set<String> sources = databases.stream().map(plan::sourceOf).collect(toSet());
        adopted.addAll(sources);
        for (String source : sources) {
            if (tables(source).stream()
                    .anyMatch(table -> !table.pendingChanges().isEmpty())) {
                reshape(source).resume();
            }
        }
        ensureSchema(sources);
        return found;
    }

    /** Runs that share tables may make the same change at once. Then one of them fails, and looks again. */
    private void ensureSchema(Set<String> sources) {
        Catalog catalog = placement.catalog();
        for (int attempt = 1; ; attempt++) {
            try {
                for (String source : sources) {
                    List.copyOf(catalog.tablesOf(source)).forEach(tables::ensure);
                }
                // A view that was made from an older catalog may have replaced another run's.
                if (!keepsViews
                        || views.refresh(catalog, sources).isEmpty()
                        || !plan.sharesTables()
                        || !catalog.catchUp()) {
                    return;
                }
            } catch (TargetException e) {
                if (!plan.sharesTables() || attempt >= SHARED_ATTEMPTS || e.reason() == TargetException.Reason.OUTAGE) {
                    throw e;
                }
                session.pause(Duration.ofMillis(100L * attempt));
                catalog.catchUp();
                views = new ViewKeeper(session, plan.metaschema());
            }
        }
    }

    /** Not before the settings are known to be the copy's own. */
    private void prepare(Table table) {
        flattener().prepare(table);
        if (plan.keepsHistory()) {
            placement.catalog().claimHistory(table);
        }
    }

    private void drop(Set<String> databases, boolean reset) {
        Set<String> sources = shared.clear(placement.catalog(), databases, reset);
        if (!sources.isEmpty()
                && new SqlReset(session, checkpoints, tables, views, warnings)
                        .drop(placement.catalog(), databases, sources, reset && !hasReset)) {
            placement.forget();
        }
        hasReset |= reset;
    }

    @Override
    public void write(ChangePage page) {
        if (page.changes().isEmpty() && checkpoints.isAt(page.database(), page.to())) {
            return;
        }
        List<SqlRows.Edits> edits = new ArrayList<>();
        placement.of(page).forEach((table, edit) -> {
            if (!edit.isEmpty() || table.columns().isEmpty()) {
                prepare(table);
            }
            edits.add(new SqlRows.Edits(table, flatten(page.database(), table, edit), edit));
        });
        ensureSchema(Set.of(plan.sourceOf(page.database())));
        rows.write(edits, () -> checkpoints.save(page.database(), page.to()));
    }

    private List<Row> flatten(String database, Table table, Placement.Edits edits) {
        List<Row> puts = new ArrayList<>(edits.puts().size());
        for (Change change : edits.puts()) {
            RowKey key = plan.keyOf(database, change.id());
            Row row = flattener().flatten(table, key, requireNonNull(change.json()));
            if (row == null) {
                placement.removals(edits).add(key);
            } else {
                // A view's row has no _rev, and without the document's nobody could tell that it is stale.
                puts.add(row.rev() != null ? row : new Row(table, row.id(), change.rev(), row.values()));
            }
        }
        puts.forEach(row -> requireNonNull(metrics).counted(row));
        return puts;
    }

    @Override
    public @Nullable FlattenMetrics metrics() {
        return metrics;
    }

    @Override
    public List<String> planReshape(String database) {
        return reshape(database).plan();
    }

    @Override
    public void beginReshape(String database) {
        reshaping.add(database);
        new SqlReshape(session, plan, checkpoints, lease, reshape(database), database)
                .begin(() -> ensureSchema(Set.of(plan.sourceOf(database))));
        List.copyOf(tables(database)).forEach(this::prepare);
        ensureSchema(Set.of(plan.sourceOf(database)));
    }

    @Override
    public List<String> finishReshape(String database) {
        reshaping.remove(database);
        return plan.sharesTables() && !reshaping.isEmpty()
                ? List.of()
                : reshape(database).finish(reshaping.isEmpty());
    }

    private Reshape reshape(String database) {
        TableEditor editor = new SqlTableEditor(session, placement.catalog(), plan.metaschema(), table -> {
            tables.reshaped(table);
            views.forget();
        });
        Map<String, String> earlier = checkpoints
                .former(database)
                .or(() -> checkpoints
                        .text(database)
                        .map(text -> Checkpoint.parse(text).shape()))
                .map(ShapeSettings::settings)
                .orElse(Map.of());
        NaturalKinds natural = NaturalKinds.after(
                earlier.getOrDefault(TableSettings.COLUMNS, ""),
                earlier.getOrDefault(TableSettings.MASK, ""),
                valueKinds);
        return new Reshape(placement.catalog(), tables(database), rules, List.of(editor), natural);
    }

    @Override
    public List<Table> tables(String database) {
        return placement.catalog().tablesOf(plan.sourceOf(database));
    }

    @Override
    public List<String> notes() {
        long replaced = flattener().nulValues();
        return replaced == 0 ? List.of() : List.of("U+0000 was replaced by U+2400 in " + replaced + " values.");
    }

    @Override
    public List<String> mistakes() {
        return views.mistakes(placement.catalog(), adopted);
    }

    @Override
    public void close() {
        try (lease;
                session) {
            renewer.close();
        }
    }
}
