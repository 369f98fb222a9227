// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A short hash of each value of a row, as one text. Rows with equal values have equal digests, however a database
 * spells its JSON and whatever the columns are named.
 */
public final class RowDigest {
    private static final Pattern LONG_NUMBER = Pattern.compile("(?=.{19,700}$)-?(0|[1-9]\\d*)(\\.\\d+)?");
    private static final Pattern SEPARATORS = Pattern.compile("[\t\n]");
    /** These say when and whether a row was written, and not what its document holds. */
    private static final Set<Column.Role> UNCOMPARED = Set.of(Column.Role.SYNCED_AT, Column.Role.DELETED);

    private static final Set<String> UNCOMPARED_FIELDS = Set.of(
            SearchDocument.REV,
            SearchDocument.FULL_ID,
            SearchDocument.MASKS,
            Column.Role.SYNCED_AT.columnName,
            Column.DELETED);

    private RowDigest() {}

    /** Takes the values by the position of their columns. */
    public static String of(List<Column> columns, List<@Nullable Object> values) {
        Set<String> lines = new TreeSet<>();
        for (Column column : columns) {
            Object value = column.position() < values.size() ? values.get(column.position()) : null;
            if (value != null && !UNCOMPARED.contains(column.role())) {
                // Some databases have no negative zero.
                Object plain = value instanceof Double number
                        ? (Object) (number + 0.0)
                        : column.kind().type() == Kind.Type.JSON ? canonical(value.toString()) : value;
                lines.add(line(
                        column.role() == Column.Role.FIELD ? column.path().toString() : column.name(),
                        column.kind() + " " + plain));
            }
        }
        return lines.stream().collect(joining("", "\n", ""));
    }

    /** The same for the top-level fields of a {@link SearchDocument}. */
    public static String ofNested(String document) {
        Set<String> lines = new TreeSet<>();
        if (canonical(document) instanceof Map<?, ?> fields) {
            fields.forEach((key, value) -> lines.add(line(String.valueOf(key), String.valueOf(value))));
        }
        lines.removeIf(line -> UNCOMPARED_FIELDS.contains(line.substring(0, line.indexOf('\t'))));
        return lines.stream().collect(joining("", "\n", ""));
    }

    /** The paths, or the names of Couchflow's own columns, at which two digests differ. */
    public static List<String> differences(String one, String other) {
        return Sets.symmetricDifference(
                        one.lines().collect(toSet()), other.lines().collect(toSet()))
                .stream()
                .map(line -> line.substring(0, line.indexOf('\t')))
                .distinct()
                .sorted()
                .toList();
    }

    private static String line(String name, String value) {
        long hash = Hashing.farmHashFingerprint64().hashString(value, UTF_8).asLong();
        return SEPARATORS.matcher(name).replaceAll(" ") + "\t" + Long.toUnsignedString(hash, Character.MAX_RADIX)
                + "\n";
    }

    /** Text that is not JSON stands for itself. {@link NativeJson} bounds the depth. */
    private static Object canonical(String json) {
        try (JsonParser parser = Json.FACTORY.createParser(NativeJson.of(json))) {
            Object value = parser.nextToken() == null ? json : canonical(parser);
            return parser.nextToken() == null ? value : json;
        } catch (IOException | UncheckedIOException e) {
            return json;
        }
    }

    private static Object canonical(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            Map<String, Object> members = new TreeMap<>();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                members.put(key, canonical(parser));
            }
            return members;
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(canonical(parser));
            }
            return elements;
        }
        String text = parser.getText();
        if (parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return new BigDecimal(NumberOutput.toString(parser.getDoubleValue(), true)).stripTrailingZeros();
        }
        // PostgreSQL spells out 1e20 and 1e-300, which are then taken for text.
        if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)
                || LONG_NUMBER.matcher(text).matches()) {
            return new BigDecimal(text).stripTrailingZeros();
        }
        return parser.hasToken(JsonToken.VALUE_STRING) ? text.length() + ":" + text : text;
    }
}
