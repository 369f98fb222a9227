// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.collect.Multimap;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import io.couchflow.tables.catalog.Table;
import java.util.List;

/** Changes a target's tables in place, for a {@link Reshape}. */
public interface TableEditor extends AutoCloseable {
    /** For each of these changes, what of the user's it would fail on, break or drop. It changes nothing. */
    Multimap<ColumnChange, String> obstacles(Table table, List<ColumnChange> changes);

    /** Makes the table's {@link Table#pendingChanges}, also where an earlier call made some. */
    void apply(Table table);

    /** Whether a column may hold a value. */
    default boolean hasValues(Table table, String column) {
        return true;
    }

    /** False for a table that is not there. */
    boolean isEmpty(Table table);

    /** Clears overwritten values out of the target's files, as far as it allows. */
    void erase(List<Table> tables);

    @Override
    void close();
}
