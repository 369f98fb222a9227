// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Decides which table a document goes to, and which tables it must be deleted from. */
public final class Router {
    private final Catalog catalog;
    private final Split split;
    private final DocumentLocations locations;

    /** The catalog must have caught up. */
    public Router(Catalog catalog, Split split) {
        this(catalog, split, (source, document) -> null);
    }

    /** @param tableAtStart the one table that a source's document was in before this run, if that is known */
    public Router(Catalog catalog, Split split, BiFunction<String, Fingerprint, @Nullable Table> tableAtStart) {
        this.catalog = catalog;
        this.split = split;
        this.locations = new DocumentLocations(catalog, tableAtStart);
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Names a document's table without a catalog. */
    public static Route routeOf(Split split, String source, String id, byte @Nullable [] json) {
        return Route.of(source, split.valueOf(id, json));
    }

    /** The document's table, which is claimed if it is new. Null for a delete, which claims none. */
    public @Nullable Table tableOf(String source, String id, byte @Nullable [] json) {
        return json == null ? null : catalog.table(routeOf(split, source, id, json));
    }

    /**
     * Notes where a document now is, and returns the other tables that may still hold it.
     *
     * @param to null for a delete, and under a split by field also for a document that a transform will place
     * @param isNew whether the id has surely never had another state
     */
    public List<Table> move(String source, RowKey key, @Nullable Table to, boolean isNew) {
        if (split instanceof Split.ByField) {
            return locations.move(source, key.full(), to, isNew);
        }
        // The id alone decides the table, and a table that was never claimed has no rows.
        Table own = to == null ? catalog.find(routeOf(split, source, key.documentId(), null)) : null;
        return own == null ? List.of() : List.of(own);
    }
}
