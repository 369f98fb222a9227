// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.couchflow.copy.Checkpoint;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Placement;
import io.couchflow.copy.Reshape;
import io.couchflow.copy.ShapeSettings;
import io.couchflow.copy.SourceSample;
import io.couchflow.copy.TableEditor;
import io.couchflow.copy.Target;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.json.FieldPath;
import io.couchflow.sql.Lease;
import io.couchflow.sql.LeaseRenewer;
import io.couchflow.sql.RowEdits;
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
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The writer for every SQL database. A page's rows and its checkpoint commit together. */
final class SqlTarget implements Target {
    private final SqlSession session;
    private final Placement placement;
    private final CopyPlan plan;
    private final Consumer<String> warnings;
    private final Function<FieldPath, Optional<Kind>> valueKinds;
    private final ColumnRules rules;
    private final SqlCheckpoints checkpoints;
    private final SqlTables tables;
    private final Lease lease;
    private final LeaseRenewer renewer;
    private final ViewKeeper views;
    private final boolean keepsViews;
    private final Set<String> adopted = new HashSet<>();
    private @Nullable Flattener flattener;
    private @Nullable FlattenMetrics metrics;
    private boolean hasReset;

    SqlTarget(SqlSession session, CopyPlan plan, Consumer<String> warnings, boolean keepsViews) {
        this.keepsViews = keepsViews;
        this.session = session;
        this.plan = plan;
        this.warnings = warnings;
        this.valueKinds = SourceSample.valueKinds(plan);
        this.placement = new Placement(() -> new Catalog(new SqlCatalogLog(session), TableNames.LOCAL), plan.split());
        this.rules = TableSettings.columns(plan.config());
        SqlCatalogLog.create(session);
        SqlCheckpoints.create(session);
        this.checkpoints = new SqlCheckpoints(session, ShapeSettings.of(plan));
        this.tables = new SqlTables(session);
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
        placement.adopted(databases);
        // Without a checkpoint there are no rows, but there may be empty tables that other settings made.
        drop(Sets.difference(databases, found.keySet()), !reset.isEmpty() && !hasReset);
        hasReset |= !reset.isEmpty();
        for (String database : found.keySet()) {
            reshape(database).resume();
            tables(database).forEach(tables::ensure);
        }
        adopted.addAll(databases);
        refreshViews(databases);
        return found;
    }

    private void refreshViews(Set<String> databases) {
        if (keepsViews) {
            views.refresh(placement.catalog(), databases);
        }
    }

    private void drop(Set<String> databases, boolean mayBeRetry) {
        if (!databases.isEmpty()
                && new SqlReset(session, checkpoints, tables, views, warnings)
                        .drop(placement.catalog(), databases, mayBeRetry)) {
            placement.forget();
        }
    }

    @Override
    public void write(ChangePage page) {
        if (page.changes().isEmpty() && checkpoints.isAt(page.database(), page.to())) {
            return;
        }
        Map<Table, RowEdits> edits = new LinkedHashMap<>();
        placement.of(page).forEach((table, edit) -> {
            List<Row> puts = flatten(table, edit);
            edits.put(table, new RowEdits(Lists.transform(edit.deletes(), RowKey::id), puts));
        });
        edits.keySet().forEach(tables::ensure);
        refreshViews(Set.of(page.database()));
        session.write(() -> {
            checkpoints.save(page.database(), page.to());
            session.database().write(session, edits);
        });
    }

    private List<Row> flatten(Table table, Placement.Edits edits) {
        List<Row> rows = new ArrayList<>(edits.puts().size());
        for (Change change : edits.puts()) {
            RowKey key = RowKey.of(change.id());
            Row row = flattener().flatten(table, key, requireNonNull(change.json()));
            if (row == null) {
                edits.deletes().add(key);
            } else {
                // A view's row has no _rev, and without the document's nobody could tell that it is stale.
                rows.add(row.rev() != null ? row : new Row(table, row.id(), change.rev(), row.values()));
            }
        }
        rows.forEach(row -> requireNonNull(metrics).counted(row));
        return rows;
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
        reshape(database).begin();
        tables(database).forEach(tables::ensure);
        refreshViews(Set.of(database));
    }

    @Override
    public List<String> finishReshape(String database) {
        return reshape(database).finish();
    }

    private Reshape reshape(String database) {
        TableEditor editor = new SqlTableEditor(session, placement.catalog(), plan.metaschema(), table -> {
            tables.reshaped(table);
            views.forget();
        });
        return new Reshape(placement.catalog(), tables(database), rules, List.of(editor), valueKinds);
    }

    @Override
    public List<Table> tables(String database) {
        return placement.catalog().tablesOf(database);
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
