// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Checks that each of a document's values is in one column, which is named after its path, and that no other is set. */
final class RowComparison {
    private static final int SHOWN_CHARS = 80;

    private final Map<String, Object> unclaimed;
    private final JsonNode extra;
    private final List<String> faults = new ArrayList<>();
    private int claimedInExtra;

    private RowComparison(Map<String, Object> row) {
        unclaimed = new TreeMap<>(row);
        unclaimed.keySet().removeAll(List.of("id", "id__full", "rev", "_extra"));
        extra = TestJson.parse(row.getOrDefault("_extra", "{}").toString());
    }

    static List<String> differences(JsonNode document, Map<String, Object> row) {
        RowComparison comparison = new RowComparison(row);
        if (!document.path("_rev").asText().equals(row.getOrDefault("rev", ""))) {
            comparison.faults.add("the revision is " + row.get("rev"));
        }
        JsonNode stored = TestJson.parse(TestJson.write(document).replace("\\u0000", "␀"));
        stored.properties().stream()
                .filter(field -> !List.of("_id", "_rev").contains(field.getKey()))
                .forEach(field ->
                        comparison.find(field.getKey(), field.getValue(), comparison.extra.path(field.getKey())));
        comparison.unclaimed.forEach((column, value) -> comparison.faults.add(column + " holds " + shown(value)));
        if (leaves(comparison.extra) != comparison.claimedInExtra) {
            comparison.faults.add("_extra holds " + shown(comparison.extra));
        }
        return comparison.faults;
    }

    private void find(String path, JsonNode value, JsonNode inExtra) {
        if (value.isObject() && !path.equals("_attachments")) {
            value.properties()
                    .forEach(
                            field -> find(path + "_" + field.getKey(), field.getValue(), inExtra.path(field.getKey())));
        } else if (value.equals(inExtra)
                || (value.isBigInteger() && value.asText().equals(inExtra.textValue()))) {
            claimedInExtra += leaves(inExtra);
        } else if (!value.isNull()) {
            unclaimed.entrySet().stream()
                    .filter(cell -> cell.getKey().contains(plainStart(path)) && same(value, cell.getValue()))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .ifPresentOrElse(
                            unclaimed::remove, () -> faults.add("no column has " + path + " = " + shown(value)));
        }
    }

    /** As much of a column's name as follows from the path alone. */
    private static String plainStart(String path) {
        String name = path.toLowerCase(Locale.ROOT)
                .replaceFirst("(?s)[^\\p{ASCII}].*", "")
                .replaceAll("[^a-z0-9]", "_");
        return name.substring(0, Math.min(name.length(), 40));
    }

    private static boolean same(JsonNode value, Object cell) {
        if (value.isContainerNode()) {
            return cell instanceof String text
                    && text.startsWith(value.isArray() ? "[" : "{")
                    && value.equals(TestJson.parse(text));
        }
        if (value.isBoolean()) {
            // SQLite and MySQL have no booleans.
            return cell.equals(value.booleanValue()) || cell.equals(value.booleanValue() ? 1 : 0);
        }
        if (value.isTextual() || value.isBigInteger()) {
            return cell.equals(value.asText());
        }
        return cell instanceof Number && new BigDecimal(cell.toString()).compareTo(value.decimalValue()) == 0;
    }

    private static int leaves(JsonNode node) {
        return node.isObject()
                ? node.valueStream().mapToInt(RowComparison::leaves).sum()
                : 1;
    }

    private static String shown(Object value) {
        String text = value.toString();
        return text.substring(0, Math.min(text.length(), SHOWN_CHARS));
    }
}
