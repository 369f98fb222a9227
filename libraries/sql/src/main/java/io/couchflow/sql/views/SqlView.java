// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;

import io.couchflow.sql.Dialect;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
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
record SqlView(
        String name, Map<String, String> columns, List<String> byAge, String from, String filter, ViewStamp stamp) {
    /** PostgreSQL's limit, the lowest of the three. */
    static final int MAX_COLUMNS = 1600;

    static SqlView of(String name, String source, Map<String, ViewColumn> named, String from, String filter) {
        Map<String, String> columns = new LinkedHashMap<>();
        named.forEach((column, shown) -> columns.put(column, shown.sql()));
        List<String> byAge = named.entrySet().stream()
                .sorted(Comparator.comparingLong(column -> column.getValue().since()))
                .map(Map.Entry::getKey)
                .toList();
        return new SqlView(name, columns, byAge, from, filter, ViewStamp.of(name, source, columns + from + filter));
    }

    /** Makes the view, whatever earlier form of it the database has. PostgreSQL drops it only if it must. */
    List<String> script(Dialect dialect) {
        String create = create(dialect, byAge);
        return switch (dialect) {
            case SQLITE -> List.of(drop(dialect, name), create);
            case MYSQL -> List.of(create);
            case POSTGRESQL ->
                List.of("DO "
                        + dollarQuoted("DECLARE definition text := " + dollarQuoted(create)
                                + ";\nBEGIN EXECUTE definition;\nEXCEPTION WHEN invalid_table_definition THEN "
                                + drop(dialect, name) + "; EXECUTE definition;\nEND"));
        };
    }

    /** No text holds its own hash. */
    private static String dollarQuoted(String text) {
        String tag = "$q" + ViewStamp.hash(text) + "$";
        return tag + "\n" + text + "\n" + tag;
    }

    /** With the given columns first. PostgreSQL replaces a view only if its columns keep their places. */
    String create(Dialect dialect, Collection<String> first) {
        Set<String> order = new LinkedHashSet<>(columns.keySet().containsAll(first) ? first : List.of());
        order.addAll(columns.keySet());
        return (dialect == Dialect.SQLITE ? "CREATE VIEW " : "CREATE OR REPLACE VIEW ") + dialect.quote(name)
                + " AS SELECT\n  "
                + order.stream()
                        .map(column -> columns.get(column) + " AS " + dialect.quote(column))
                        .collect(joining(",\n  "))
                + "\nFROM " + from + "\nWHERE " + (filter.isEmpty() ? "" : filter + " AND ") + stamp.condition();
    }

    static String drop(Dialect dialect, String name) {
        return "DROP VIEW IF EXISTS " + dialect.quote(name);
    }
}
