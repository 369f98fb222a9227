// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A view, ready to be created.
 *
 * @param columns each column's expression, by its name
 * @param byAge the columns' names, in the order in which the view gained them
 * @param from what follows FROM
 * @param filter a condition on its rows, or nothing
 */
public record SqlView(
        String name, Map<String, String> columns, List<String> byAge, String from, String filter, ViewStamp stamp) {
    /** PostgreSQL's limit, the lowest of the three. */
    public static final int MAX_COLUMNS = 1600;

    /** What follows CREATE, with the given columns first. PostgreSQL replaces a view only if its columns keep their places. */
    public String definition(SqlDatabase database, Collection<String> first) {
        Set<String> order = new LinkedHashSet<>(columns.keySet().containsAll(first) ? first : List.of());
        order.addAll(columns.keySet());
        return "VIEW " + database.quote(name)
                + " AS SELECT\n  "
                + order.stream()
                        .map(column -> columns.get(column) + " AS " + database.quote(column))
                        .collect(joining(",\n  "))
                + "\nFROM " + from + "\nWHERE " + (filter.isEmpty() ? "" : filter + " AND ") + stamp.condition();
    }

    public static String drop(SqlDatabase database, String name) {
        return "DROP VIEW IF EXISTS " + database.quote(name);
    }
}
