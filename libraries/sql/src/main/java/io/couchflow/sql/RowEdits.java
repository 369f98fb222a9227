// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import io.couchflow.tables.flatten.Row;
import java.util.List;

/**
 * What a page does to one table. No id is there twice.
 *
 * @param deletes the ids as they are stored
 */
public record RowEdits(List<String> deletes, List<Row> puts) {}
