// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.couchflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A PostgreSQL database of its own, for a sink to fill. */
final class SinkTables {
    final String url = Postgres.shared().createDatabase();

    String urlWithCredentials() {
        return Postgres.shared().withCredentials(url);
    }

    /** Debezium's sink fails on a tombstone for a table that it has not made yet. It adds the other columns itself. */
    void create(String... tables) throws SQLException {
        try (Connection connection = Postgres.shared().connect(url);
                Statement statement = connection.createStatement()) {
            for (String table : tables) {
                statement.execute("CREATE TABLE \"" + table + "\" (id text PRIMARY KEY)");
            }
        }
    }

    boolean has(String table, String id) throws SQLException {
        try (Connection connection = Postgres.shared().connect(url);
                var query = connection.prepareStatement("SELECT 1 FROM \"" + table + "\" WHERE id = ?")) {
            query.setString(1, id);
            return query.executeQuery().next();
        }
    }

    /** Every row's values but the nulls, under {@code table/id}. */
    Map<String, Map<String, Object>> rows() throws SQLException {
        Map<String, Map<String, Object>> rows = new TreeMap<>();
        try (Connection connection = Postgres.shared().connect(url);
                Statement statement = connection.createStatement();
                ResultSet tables = connection.getMetaData().getTables(null, "public", "%", new String[] {"TABLE"})) {
            while (tables.next()) {
                String table = tables.getString("TABLE_NAME");
                try (ResultSet row = statement.executeQuery("SELECT * FROM \"" + table + "\"")) {
                    while (row.next()) {
                        rows.put(table + "/" + row.getString("id"), values(row));
                    }
                }
            }
        }
        return rows;
    }

    /** Asserts that the tables hold the expected rows and no others, each value in one column of its path. */
    void assertHolds(ExpectedRows expected) throws SQLException {
        Map<String, Map<String, Object>> actual = Maps.transformValues(rows(), SinkTables::withoutKindSuffixes);
        var difference = Maps.difference(expected.rows, actual);
        assertThat(Iterables.limit(difference.entriesOnlyOnLeft().keySet(), 5))
                .as("missing rows")
                .isEmpty();
        assertThat(Iterables.limit(difference.entriesOnlyOnRight().keySet(), 5))
                .as("surplus rows")
                .isEmpty();
        assertThat(Iterables.limit(difference.entriesDiffering().values(), 5))
                .as("(expected, actual) rows")
                .isEmpty();
    }

    /** Which kind gets the plain name depends on the order of the feed. A value in two siblings shows as a list. */
    private static Map<String, Object> withoutKindSuffixes(Map<String, Object> row) {
        Map<String, Object> values = new TreeMap<>();
        row.forEach((column, value) ->
                values.merge(column.replaceFirst("__(text|number|boolean|json)$", ""), value, List::of));
        return values;
    }

    private static Map<String, Object> values(ResultSet row) throws SQLException {
        Map<String, Object> values = new TreeMap<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            if (row.getObject(i) != null) {
                values.put(row.getMetaData().getColumnName(i), row.getObject(i));
            }
        }
        return values;
    }
}
