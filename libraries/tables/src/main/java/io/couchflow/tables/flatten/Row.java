// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A document in its table.
 *
 * @param values one for each column that the table has now, null where the document has none
 */
public record Row(Table table, String id, @Nullable String rev, List<@Nullable Object> values) {
    /** Sets {@code _synced_at}, if the table has it. */
    public void stamp(Instant now) {
        Column column = table.column(Column.Role.SYNCED_AT);
        if (column != null && column.position() < values.size()) {
            values.set(column.position(), now);
        }
    }
}
