// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Suppliers;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Claims the tables and columns that a cluster would claim for each database's first documents. It keeps no rows. */
public final class SourceSample implements Destination, Target {
    private static final int DOCUMENTS_FOR_KINDS = 10_000;

    private final CopyPlan plan;
    private final Catalog catalog;
    private final String topicPrefix;
    private final int size;
    private final Consumer<String> warnings;
    private final Split split;
    private final Flattener flattener;
    /** How many more documents to read from each database. */
    private final Map<String, Integer> remaining = new ConcurrentHashMap<>();

    public SourceSample(CopyPlan plan, Catalog catalog, String topicPrefix, int size, Consumer<String> warnings) {
        this.plan = plan;
        this.catalog = catalog;
        this.topicPrefix = topicPrefix;
        this.size = size;
        this.warnings = warnings;
        this.split = plan.split();
        this.flattener = new Flattener(catalog, TableSettings.columns(plan.config()));
    }

    /** The kind that a path has in the source's first documents, which are read at the first question. */
    public static Function<FieldPath, Optional<Kind>> valueKinds(CopyPlan plan) {
        Supplier<List<Column>> columns = Suppliers.memoize(() -> {
            Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.CLUSTER);
            try {
                return new SourceSample(plan, catalog, "", DOCUMENTS_FOR_KINDS, warning -> {})
                        .take().stream()
                                .flatMap(source -> catalog.tablesOf(source).stream())
                                .flatMap(table -> table.columns().stream())
                                .toList();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TargetException(TargetException.Reason.OUTAGE, "The sampling of the source was interrupted.");
            }
        });
        return path -> columns.get().stream()
                .filter(column -> column.path().equals(path))
                .map(Column::kind)
                .findFirst();
    }

    /** Returns the catalog's sources that it read. */
    public List<String> take() throws InterruptedException {
        new CopyRun(plan, this, new CopyRun.Mode(false, true), warnings::accept)
                .run(() -> !remaining.isEmpty() && remaining.values().stream().allMatch(left -> left == 0));
        return remaining.keySet().stream().map(this::topic).distinct().toList();
    }

    @Override
    public Map<String, Checkpoint> adopt(Set<String> databases, Set<String> reset) {
        databases.forEach(database -> remaining.put(database, size));
        return Map.of();
    }

    @Override
    public void write(ChangePage page) {
        String topic = topic(page.database());
        if (split instanceof Split.None) {
            flattener.prepare(catalog.tableOfTopic(topic));
        }
        int left = remaining.getOrDefault(page.database(), 0);
        for (Change change : page.changes()) {
            byte[] json = change.json();
            if (json != null && left > 0) {
                left--;
                flattener.flatten(
                        catalog.table(Router.routeOf(split, topic, change.id(), json)),
                        plan.keyOf(page.database(), change.id()),
                        json);
            }
        }
        remaining.put(page.database(), page.caughtUp() ? 0 : left);
    }

    private String topic(String database) {
        return TableNames.topic(topicPrefix, plan.sourceOf(database));
    }

    @Override
    public List<Table> tables(String database) {
        return catalog.tablesOf(topic(database));
    }

    @Override
    public Target open(CopyPlan plan, Consumer<String> warnings) {
        return this;
    }

    @Override
    public boolean keepsRows() {
        return false;
    }

    @Override
    public TargetReader inspect(boolean stockSink) {
        throw new UnsupportedOperationException("A sample keeps no rows.");
    }

    @Override
    public List<String> notes() {
        return List.of();
    }

    @Override
    public String commandToTry(String table) {
        return "";
    }

    @Override
    public void close() {}
}
