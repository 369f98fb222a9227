// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Collections2;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.routing.Router;
import io.couchflow.tables.routing.Split;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Groups a page's changes by the tables that the {@link Router} picks. */
public final class Placement {
    /**
     * What a page does to one table. No id is both put and deleted.
     *
     * @param marks the rows that stay, marked as deleted, if they are there
     * @param purges those of the deletes whose history goes too
     */
    public record Edits(List<Change> puts, List<RowKey> deletes, List<RowKey> marks, List<RowKey> purges) {
        private void remove(RowKey key, boolean purged) {
            deletes.add(key);
            if (purged) {
                purges.add(key);
            }
        }

        public boolean isEmpty() {
            return puts.isEmpty() && deletes.isEmpty() && marks.isEmpty();
        }
    }

    private final Supplier<Catalog> reader;
    private final CopyPlan plan;
    private final Split split;
    private final boolean keepsDeleted;
    private @Nullable Router router;

    /** Reads the catalog when it is first needed, which should be once the databases are this run's alone. */
    public Placement(Supplier<Catalog> reader, CopyPlan plan) {
        this.reader = reader;
        this.plan = plan;
        this.split = plan.split();
        this.keepsDeleted = TableSettings.keepsDeleted(plan.config());
    }

    public Catalog catalog() {
        return router().catalog();
    }

    /** Call it on taking databases. Another run may have made or dropped their tables since the catalog was read. */
    public void adopted(Set<String> databases) {
        if (router != null) {
            router.catalog().catchUp();
            if (!Collections.disjoint(router.catalog().sources(), Collections2.transform(databases, plan::sourceOf))) {
                forget();
            }
        }
    }

    /** Has the catalog read anew, as is needed once entries are erased. */
    public void forget() {
        router = null;
    }

    private Router router() {
        if (router == null) {
            router = new Router(reader.get(), split);
        }
        return router;
    }

    /** Where a deleted document's key belongs. */
    public List<RowKey> removals(Edits edits) {
        return keepsDeleted ? edits.marks() : edits.deletes();
    }

    /** Claims the tables that are new. */
    public Map<Table, Edits> of(ChangePage page) {
        String source = plan.sourceOf(page.database());
        Catalog catalog = catalog();
        Map<Table, Edits> edits = new LinkedHashMap<>();
        Function<Table, Edits> in = table -> edits.computeIfAbsent(
                table, unused -> new Edits(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
        if (split instanceof Split.None) {
            // Even an empty database gets its table.
            Edits unused = in.apply(catalog.table(Route.of(source, null)));
        }
        for (Change change : Change.latestOfEachId(page.changes())) {
            if (change.table() != null) {
                in.apply(catalog.tableNamed(change.table())).remove(RowKey.stored(change.id()), change.purged());
                continue;
            }
            Table table = router().tableOf(source, change.id(), change.json());
            RowKey key = plan.keyOf(page.database(), change.id());
            List<Table> left = router().move(source, key, table, change.isNew());
            // A document's history may lie in any table that it was ever in.
            for (Table other : change.purged() ? catalog.tablesOf(source) : left) {
                if (table == null && !change.purged()) {
                    removals(in.apply(other)).add(key);
                } else {
                    in.apply(other).remove(key, change.purged());
                }
            }
            if (table != null) {
                in.apply(table).puts().add(change);
            }
        }
        return edits;
    }
}
