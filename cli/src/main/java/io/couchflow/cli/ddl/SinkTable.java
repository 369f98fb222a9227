// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.ddl;

import io.couchflow.tables.catalog.Column;
import java.util.List;

/**
 * A table that a sink is to get.
 *
 * @param columns those that the cluster's catalog has, and Couchflow's own
 * @param unclaimed those that only a sample has. Nothing makes them: had the cluster given {@code price} to text where
 *     the sample gave it to numbers, MySQL would store "007" as 7.
 */
record SinkTable(String name, List<Column> columns, List<Column> unclaimed) {}
