// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Comparators;
import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Puts a row's values back together as a document, for the rows whose documents the source no longer has. */
public final class RowDocument {
    private static final Comparator<Iterable<String>> BY_KEYS =
            Comparators.lexicographical(Comparator.<String>naturalOrder());

    private RowDocument() {}

    /**
     * It is the raw column where the row has that. Otherwise it lacks nulls and empty objects, and its times are ISO 8601.
     *
     * @param values by the position of their columns
     */
    public static byte[] of(Table table, String id, String rev, List<@Nullable Object> values) {
        Map<List<String>, String> leaves = new TreeMap<>(BY_KEYS);
        leaves.put(List.of("_id"), literal(id));
        leaves.put(List.of("_rev"), literal(rev));
        for (Column column : table.columns()) {
            Object value = values.get(column.position());
            if (value != null && column.role() == Column.Role.RAW) {
                return value.toString().getBytes(UTF_8);
            } else if (value != null && column.role() == Column.Role.EXTRA) {
                addLeaves(value.toString().getBytes(UTF_8), leaves);
            } else if (value != null && column.role() == Column.Role.FIELD) {
                leaves.put(
                        column.path().keys(),
                        column.kind().type() == Kind.Type.JSON ? value.toString() : literal(value));
            }
        }
        return nest(leaves).getBytes(UTF_8);
    }

    private static String literal(Object value) {
        if (value instanceof Double number
                && number == Math.rint(number)
                && Math.abs(number) <= Kind.MAX_EXACT_DOUBLE) {
            return Long.toString(number.longValue());
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Number || value instanceof Boolean
                ? value.toString()
                : new String(Json.write(json -> json.writeString(value.toString())), UTF_8);
    }

    private static void addLeaves(byte[] extra, Map<List<String>, String> leaves) {
        List<String> keys = new ArrayList<>();
        try (JsonParser parser = Json.FACTORY.createParser(extra)) {
            parser.nextToken();
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.FIELD_NAME) {
                    keys.add(parser.currentName());
                } else if (token != JsonToken.START_OBJECT && !keys.isEmpty()) {
                    if (token != JsonToken.END_OBJECT) {
                        int start = Json.tokenStart(parser);
                        parser.skipChildren().finishToken();
                        int end = token.isNumeric() ? start + parser.getTextLength() : Json.offset(parser);
                        leaves.put(List.copyOf(keys), new String(extra, start, end - start, UTF_8));
                    }
                    keys.remove(keys.size() - 1);
                }
            }
        } catch (IOException e) {
            throw new InputException(
                    "A row's " + Column.Role.EXTRA.columnName + " " + Json.fault(e) + ". Mend it, or set it to NULL.");
        }
    }

    /** The paths are sorted, so each object's members come together. */
    private static String nest(Map<List<String>, String> leaves) {
        StringBuilder json = new StringBuilder("{");
        List<String> open = List.of();
        for (Map.Entry<List<String>, String> leaf : leaves.entrySet()) {
            List<String> keys = leaf.getKey();
            int shared = 0;
            while (shared < Math.min(open.size(), keys.size() - 1)
                    && open.get(shared).equals(keys.get(shared))) {
                shared++;
            }
            json.append("}".repeat(open.size() - shared)).append(json.length() > 1 ? "," : "");
            json.append(keys.stream().skip(shared).map(RowDocument::literal).collect(joining(":{", "", ":")))
                    .append(leaf.getValue());
            open = keys.subList(0, keys.size() - 1);
        }
        return json.append("}".repeat(open.size() + 1)).toString();
    }
}
