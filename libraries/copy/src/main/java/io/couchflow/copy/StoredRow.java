// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import com.google.common.base.Strings;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a row of a target.
 *
 * @param rev empty if the row has none
 * @param misplaced whether its own value of the split field belongs to another table
 * @param kept whether it is only what the copy keeps of a deleted document
 * @param values a {@code RowDigest}, or nothing unless it was read {@link TargetReader#withValues}
 */
public record StoredRow(String id, String rev, boolean misplaced, boolean kept, String values) {

    /** Whether a row with this text in the split field belongs elsewhere. */
    public static boolean isMisplaced(Table table, @Nullable String text) {
        Route route = table.route();
        // A row cannot tell U+2400 from the U+0000 that it replaced.
        return (text == null || !text.contains("\u2400"))
                && !Objects.equals(
                        route.value(),
                        Route.of(route.source(), Strings.emptyToNull(text)).value());
    }
}
