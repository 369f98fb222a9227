// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.tables.catalog.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A document in its table.
 *
 * @param values one for each column that the table has now, null where the document has none
 */
public record Row(Table table, String id, @Nullable String rev, List<@Nullable Object> values) {}
