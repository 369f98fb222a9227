// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The rows of documents with plain keys, worked out without the code under test. */
final class ExpectedRows {
    /** Under {@code table/id}. */
    final Map<String, Map<String, Object>> rows = new TreeMap<>();

    static ExpectedRows splitByType(String baseTable, Database db) {
        return of(
                db,
                document -> document.has("type")
                        ? baseTable + "_" + document.get("type").asText()
                        : baseTable);
    }

    static ExpectedRows of(Database db, Function<JsonNode, String> tableOf) {
        ExpectedRows expected = new ExpectedRows();
        db.documents().forEach((id, document) -> expected.add(tableOf.apply(document), id, document));
        return expected;
    }

    /** Returns the row, for the caller to add to. */
    Map<String, Object> add(String table, String id, JsonNode document) {
        Map<String, Object> row =
                new TreeMap<>(Map.of("id", id, "rev", document.get("_rev").asText()));
        flatten("", document.<ObjectNode>deepCopy().without(List.of("_id", "_rev")), row);
        rows.put(table + "/" + id, row);
        return row;
    }

    private static void flatten(String prefix, JsonNode object, Map<String, Object> row) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String column = prefix + field.getKey().toLowerCase(Locale.ROOT);
            JsonNode value = field.getValue();
            switch (value.getNodeType()) {
                case OBJECT -> flatten(column + "_", value, row);
                case ARRAY -> row.put(column, value.toString());
                case NUMBER -> row.put(column, value.doubleValue());
                case BOOLEAN -> row.put(column, value.booleanValue());
                case STRING -> row.put(column, value.textValue());
                default -> {}
            }
        }
    }
}
