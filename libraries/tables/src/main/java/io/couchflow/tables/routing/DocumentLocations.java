// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.routing;

import com.google.common.base.Suppliers;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Table;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which tables a document may have left, under a split by field. A delete has no body and a document can change
 * its type, so those tables need a tombstone. A document whose table is unknown is deleted from all of them.
 */
final class DocumentLocations {
    /** 20 MB, for 786,432 documents. Then it starts afresh. */
    private static final int SLOTS = 1 << 20;

    /** About 6 MB. Past that many ids the filter errs more often, which costs only needless tombstones. */
    private static final int EXPECTED_IDS = 5_000_000;

    private final Catalog catalog;
    private final Set<String> sourcesWithEarlierRows;
    private final BiFunction<String, Fingerprint, @Nullable Table> tableAtStart;
    private final TableIndex lastTable = new TableIndex(SLOTS);
    private final Supplier<BloomFilter<Long>> seen =
            Suppliers.memoize(() -> BloomFilter.create(Funnels.longFunnel(), EXPECTED_IDS, 0.01));

    /**
     * The catalog must have caught up. It alone tells whether this is a first load: an offset is missing also after a
     * crash before the first flush.
     */
    DocumentLocations(Catalog catalog, BiFunction<String, Fingerprint, @Nullable Table> tableAtStart) {
        this.catalog = catalog;
        this.sourcesWithEarlierRows = catalog.sources();
        this.tableAtStart = tableAtStart;
    }

    /** See {@link Router#move}. */
    List<Table> move(String source, String id, @Nullable Table to, boolean isNew) {
        Fingerprint document = Fingerprint.of(source, id);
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
