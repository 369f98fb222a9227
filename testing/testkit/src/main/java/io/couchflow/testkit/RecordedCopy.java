// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows in a target, to be compared with a source's documents without the code that made them. */
public final class RecordedCopy {
    private record Row(String table, Map<String, Object> values) {}

    private final List<Row> rows = new ArrayList<>();

    /** Every table of a database but Couchflow's own. */
    public static RecordedCopy of(Connection connection) throws SQLException {
        return of(connection, "");
    }

    /** Those of them whose name begins so. */
    public static RecordedCopy of(Connection connection, String prefix) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet tables =
                connection.getMetaData().getTables(connection.getCatalog(), null, "%", new String[] {"TABLE"})) {
            while (tables.next()) {
                names.add(tables.getString("TABLE_NAME"));
            }
        }
        names.removeIf(name -> name.startsWith("couchflow_") || !name.startsWith(prefix));
        RecordedCopy copy = new RecordedCopy();
        String quote = connection.getMetaData().getIdentifierQuoteString();
        for (String table : names) {
            try (Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery("SELECT * FROM " + quote + table + quote)) {
                while (row.next()) {
                    Map<String, Object> values = new HashMap<>();
                    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                        values.put(row.getMetaData().getColumnName(i), row.getObject(i));
                    }
                    copy.add(table, values);
                }
            }
        }
        return copy;
    }

    /** Every index whose name begins so. */
    public static RecordedCopy of(Elasticsearch server, String prefix) {
        RecordedCopy copy = new RecordedCopy();
        server.request("GET", "/" + prefix + "*/_alias", null)
                .fieldNames()
                .forEachRemaining(index ->
                        server.documents(index).values().forEach(source -> copy.add(index, TestJson.toMap(source))));
        return copy;
    }

    public void add(String table, Map<String, ?> row) {
        Map<String, Object> values = new TreeMap<>();
        row.forEach((column, value) -> {
            if (value != null) {
                values.put(column, value instanceof byte[] bytes ? new String(bytes, UTF_8) : value);
            }
        });
        rows.add(new Row(table, values));
    }

    /**
     * Empty if each document has one row with just its values, and there is no other row.
     *
     * @param splitField the top-level field whose values have a table each, or null for one table
     */
    public List<String> differences(Map<String, JsonNode> documents, @Nullable String splitField) {
        List<String> found = new ArrayList<>();
        Map<String, JsonNode> unseen = new HashMap<>();
        documents.forEach((id, document) -> unseen.put(stored(id, id.contains("␀")), document));
        Map<String, String> tableOfType = new HashMap<>();
        Map<String, String> typeOfTable = new HashMap<>();
        for (Row row : rows) {
            Object full = row.values().get("id__full");
            String id = stored(String.valueOf(full == null ? row.values().get("id") : full), full != null);
            JsonNode document = unseen.remove(id);
            if (document == null) {
                found.add(row.table() + " has a surplus row " + id);
                continue;
            }
            String type = splitField == null ? "" : document.path(splitField).asText();
            if (!tableOfType.computeIfAbsent(type, unused -> row.table()).equals(row.table())
                    || !typeOfTable.computeIfAbsent(row.table(), unused -> type).equals(type)) {
                found.add(id + " is in the wrong table, " + row.table());
            }
            RowComparison.differences(document, row.values()).forEach(fault -> found.add(id + ": " + fault));
        }
        unseen.keySet().forEach(id -> found.add("no row for " + id));
        return found;
    }

    /** Keeps an id with a literal ␀, which is kept whole in {@code id__full}, apart from one with U+0000. */
    private static String stored(String id, boolean inFull) {
        return id.replace('\0', '␀') + (inFull && id.contains("␀") ? " (in full)" : "");
    }
}
