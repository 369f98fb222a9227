// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.util.List;
import java.util.Set;

/** Where a catalog is kept: an append-only list of entries that all readers see in the same order. */
public interface CatalogLog extends AutoCloseable {
    /** Returns once the entries are durable, or will be so together with the rows that rely on them. */
    void append(List<String> entries);

    /** The entries since the last call, up to the present end of the log. */
    List<String> readNew();

    /** Whether an entry is about one of these tables. An empty one is about none. */
    static boolean isAbout(Set<String> tables, String entry) {
        return !entry.isEmpty() && tables.contains(CatalogEntry.parse(entry).table());
    }

    @Override
    default void close() {}
}
