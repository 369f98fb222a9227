// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import com.google.common.base.Suppliers;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.RowKey;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which table a document goes to, and which tables it must be deleted from. A delete has no body and a document
 * can change its type, so under a split by field it remembers each document's table. A document whose table is unknown
 * is deleted from all of them.
 */
public final class Router {
    /** 20 MB, for 786,432 documents. Then it starts afresh. */
    private static final int SLOTS = 1 << 20;

    /** About 6 MB. Past that many ids the filter errs more often, which costs only needless tombstones. */
    private static final int EXPECTED_IDS = 5_000_000;

    private final Catalog catalog;
    private final Split split;
    /** The catalog alone tells a first load: an offset is missing also after a crash before the first flush. */
    private final Set<String> sourcesWithEarlierRows;

    private final BiFunction<String, Fingerprint, @Nullable Table> tableAtStart;
    private final TableIndex lastTable = new TableIndex(SLOTS);
    private final Supplier<BloomFilter<Long>> seen =
            Suppliers.memoize(() -> BloomFilter.create(Funnels.longFunnel(), EXPECTED_IDS, 0.01));

    /** The catalog must have caught up. */
    public Router(Catalog catalog, Split split) {
        this(catalog, split, (source, document) -> null);
    }

    /** @param tableAtStart the one table that a source's document was in before this run, if that is known */
    public Router(Catalog catalog, Split split, BiFunction<String, Fingerprint, @Nullable Table> tableAtStart) {
        this.catalog = catalog;
        this.split = split;
        this.sourcesWithEarlierRows = catalog.sources();
        this.tableAtStart = tableAtStart;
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
            return moveByField(source, Fingerprint.of(source, key.full()), to, isNew);
        }
        // The id alone decides the table, and a table that was never claimed has no rows.
        Table own = to == null ? catalog.find(routeOf(split, source, key.documentId(), null)) : null;
        return own == null ? List.of() : List.of(own);
    }

    private List<Table> moveByField(String source, Fingerprint document, @Nullable Table to, boolean isNew) {
        Table from = lastTable.get(document);
        boolean firstInThisRun = from == null && seen.get().put(document.high());
        boolean resumed = sourcesWithEarlierRows.contains(source);
        if (isNew && resumed && from == null) {
            // Not remembered: another replica may have sent a rival first revision, which its next change clears.
            return List.of();
        }
        if (lastTable.isFull()) {
            lastTable.clear();
        }
        if (from != null || to != null) {
            lastTable.put(document, to);
        }
        if (firstInThisRun) {
            if (!resumed) {
                return List.of();
            }
            from = tableAtStart.apply(source, document);
        }
        return (from == null ? catalog.tablesOf(source) : List.of(from))
                .stream().filter(table -> table != to).toList();
    }
}
