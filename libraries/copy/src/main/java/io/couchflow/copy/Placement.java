// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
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
    /** What a page does to one table. No id is both put and deleted. */
    public record Edits(List<Change> puts, List<RowKey> deletes) {}

    private final Supplier<Catalog> reader;
    private final Split split;
    private @Nullable Router router;

    /** Reads the catalog when it is first needed, which should be once the databases are this run's alone. */
    public Placement(Supplier<Catalog> reader, Split split) {
        this.reader = reader;
        this.split = split;
    }

    public Catalog catalog() {
        return router().catalog();
    }

    /** Call it on taking databases. Another run may have made or dropped their tables since the catalog was read. */
    public void adopted(Set<String> databases) {
        if (router != null) {
            router.catalog().catchUp();
            if (!Collections.disjoint(router.catalog().sources(), databases)) {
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

    /** Claims the tables that are new. */
    public Map<Table, Edits> of(ChangePage page) {
        String database = page.database();
        Catalog catalog = catalog();
        Map<Table, Edits> edits = new LinkedHashMap<>();
        Function<Table, Edits> in =
                table -> edits.computeIfAbsent(table, unused -> new Edits(new ArrayList<>(), new ArrayList<>()));
        if (split instanceof Split.None) {
            // Even an empty database gets its table.
            Edits unused = in.apply(catalog.table(Route.of(database, null)));
        }
        for (Change change : Change.latestOfEachId(page.changes())) {
            if (change.table() != null) {
                in.apply(catalog.tableNamed(change.table())).deletes().add(RowKey.stored(change.id()));
                continue;
            }
            Table table = router().tableOf(database, change.id(), change.json());
            RowKey key = RowKey.of(change.id());
            for (Table left : router().move(database, key, table, change.isNew())) {
                in.apply(left).deletes().add(key);
            }
            if (table != null) {
                in.apply(table).puts().add(change);
            }
        }
        return edits;
    }
}
