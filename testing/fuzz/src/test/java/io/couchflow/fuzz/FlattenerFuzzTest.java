// SPDX-License-Identifier: Apache-2.0
package io.couchflow.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.errors.InputException;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Document;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.NativeJson;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.tables.flatten.SystemColumns;
import io.couchflow.tables.routing.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A row holds each value that the reference finds, once, and no other. What the reference refuses gives no row. */
class FlattenerFuzzTest {
    private static final Split SPLIT = new Split.ByField(new FieldPath(List.of("o", "type")));

    /** Gives the table columns, and fills the cache of paths. */
    private static final byte[] EARLIER = """
            {"s":"","n":0.5,"i":9007199254740993,"b":true,"m":{"1.0.0":{"k":1}},"o":{"type":"","p":{"q":1}},"l":[1,"",[],{"k":1,"m":{"x":true}}]}""".getBytes(UTF_8);

    private static final ColumnRules REDACTING = new ColumnRules(
            List.of(), RedactionReference.REDACTOR, ColumnRules.DEFAULT_LIMIT, false, SystemColumns.NONE);

    private static final RowKey KEY = RowKey.of("a");

    @FuzzTest(maxDuration = "60s")
    void document(byte[] json) {
        Catalog catalog = new Catalog(new MemoryCatalogLog(), TableNames.LOCAL);
        Table table = catalog.table(Route.of("db", null));
        Flattener flattener = new Flattener(catalog, ColumnRules.DEFAULT);
        flattener.flatten(table, KEY, EARLIER);
        flattener.flatten(table, KEY, EARLIER);
        int revision = table.revision();

        JsonNode expected = Reference.tree(json);
        if (!expected.isObject()) {
            assertThatThrownBy(() -> flattener.flatten(table, KEY, json)).isInstanceOf(InputException.class);
            assertThatThrownBy(() -> Document.identify(json, "a")).isInstanceOf(InputException.class);
            assertThat(table.revision()).isEqualTo(revision);
            return;
        }
        boolean deleted = expected.path("_deleted").booleanValue();
        assertThat(Document.identify(json, "a").isDeleted()).isEqualTo(deleted);

        JsonNode type = expected.at("/o/type");
        if (!type.isNumber()) {
            assertThat(SPLIT.valueOf("a", json))
                    .isEqualTo(type.isNull() || type.asText().isEmpty() ? null : type.asText());
        }

        Row row = flattener.flatten(table, KEY, json);
        assertThat(row == null).isEqualTo(deleted);
        if (row == null) {
            assertThat(table.revision()).isEqualTo(revision);
            return;
        }
        for (int again = 0; again < 2; again++) {
            assertThat(flattener.flatten(table, KEY, json)).as("from the cache").isEqualTo(row);
        }
        assertThat(row.rev())
                .isEqualTo(
                        expected.path("_rev").isTextual()
                                ? stored(expected.get("_rev").asText())
                                : null);
        assertThat(valuesOf(row)).isEqualTo(valuesOf((ObjectNode) expected, table));

        JsonNode redacted = Reference.tree(RedactionReference.REDACTOR.apply("a", json));
        RedactionReference.assertRedacted(expected, redacted);
        assertThat(valuesOf(new Flattener(catalog, REDACTING).flatten(table, KEY, json)))
                .isEqualTo(valuesOf((ObjectNode) redacted, table));

        assertNative(expected, Reference.tree(NativeJson.of(new String(json, UTF_8))), 1);
    }

    /** The raw column has the document, with what a database would refuse as a string. */
    private static void assertNative(JsonNode original, JsonNode raw, int level) {
        if (original.isTextual()) {
            assertThat(raw.textValue()).isEqualToIgnoringCase(storable(original.textValue()));
        } else if (raw.isTextual()) {
            assertThat(original.isNumber() || level > 99).isTrue();
            assertThat(original.isNumber() ? Reference.tree(raw.textValue()) : original)
                    .isEqualTo(original);
        } else if (original.isArray()) {
            assertThat(raw.size()).isEqualTo(original.size());
            IntStream.range(0, raw.size()).forEach(i -> assertNative(original.get(i), raw.get(i), level + 1));
        } else if (original.isObject()) {
            assertThat(raw.properties()).allMatch(member -> member.getKey().equals(storable(member.getKey())));
            if (original.properties().stream()
                    .allMatch(member -> member.getKey().equals(storable(member.getKey())))) {
                assertThat(raw.size()).isEqualTo(original.size());
                original.forEachEntry((key, value) -> assertNative(value, raw.path(key), level + 1));
            }
        } else {
            assertThat(raw).isEqualTo(original);
        }
    }

    /** A lone surrogate becomes the text of its escape. */
    private static String storable(String text) {
        return stored(text)
                .codePoints()
                .mapToObj(code -> Character.getType(code) == Character.SURROGATE
                        ? "\\u" + Integer.toHexString(code)
                        : Character.toString(code))
                .collect(Collectors.joining());
    }

    private static Map<List<String>, Object> valuesOf(ObjectNode document, Table table) {
        ObjectNode fields = document.objectNode();
        document.forEachEntry((key, value) -> {
            boolean own = (key.equals("_id") && "a".equals(value.textValue()))
                    || (key.equals("_rev") && value.isTextual())
                    || (key.equals("_deleted") && value.booleanValue());
            if (!own) {
                fields.set(key, value);
            }
        });
        Map<List<String>, Object> values = new HashMap<>();
        addLeaves(List.of(), fields, values);
        // In the text of a map or of the attachments, U+0000 is replaced in the keys too.
        Map<List<String>, Object> stored = new HashMap<>();
        values.forEach((path, value) -> {
            int plain = table.columns().stream()
                    .filter(column -> column.kind().isMap() || column.path().equals(FieldPath.ATTACHMENTS))
                    .filter(column -> new FieldPath(path).startsWith(column.path()))
                    .mapToInt(column -> column.path().keys().size())
                    .findFirst()
                    .orElse(path.size());
            stored.put(
                    IntStream.range(0, path.size())
                            .mapToObj(i -> i < plain ? path.get(i) : stored(path.get(i)))
                            .toList(),
                    value);
        });
        return stored;
    }

    private static Map<List<String>, Object> valuesOf(Row row) {
        Map<List<String>, Object> values = new HashMap<>();
        for (Column column : row.table().columns()) {
            Object value = row.values().get(column.position());
            if (value instanceof String text && column.kind().type() == Kind.Type.JSON) {
                addLeaves(column.path().keys(), Reference.tree(text), values);
            } else if (value != null) {
                assertThat(value.toString()).doesNotContain("\0");
                add(column.path().keys(), value, values);
            }
        }
        return values;
    }

    private static void addLeaves(List<String> path, JsonNode node, Map<List<String>, Object> values) {
        switch (node.getNodeType()) {
            case OBJECT ->
                node.forEachEntry((key, value) -> {
                    List<String> below = new ArrayList<>(path);
                    below.add(key);
                    addLeaves(below, value, values);
                });
            case ARRAY -> add(path, stored(node.toString().replace("\\u0000", "\0")), values);
            case STRING -> add(path, stored(node.textValue()), values);
            case BOOLEAN -> add(path, node.booleanValue(), values);
            case NUMBER -> add(path, node.isBigInteger() ? node.asText() : node.numberValue(), values);
            case NULL -> {}
            default -> throw new AssertionError("A column holds no JSON at " + path);
        }
    }

    /** A number that no double reaches is text, which the reference does not keep. Zero's sign is no value. */
    private static void add(List<String> path, Object value, Map<List<String>, Object> values) {
        Object comparable =
                value instanceof String text && Reference.tree(text).isDouble() ? Double.valueOf(text) : value;
        if (comparable instanceof Number number && Math.abs(number.doubleValue()) < 0x1p53) {
            comparable = number.doubleValue() + 0.0;
        } else if (comparable instanceof Long whole && Math.abs(whole) == 1L << 53) {
            comparable = whole.doubleValue();
        }
        assertThat(values.put(path, comparable))
                .as("a second value at %s", path)
                .isNull();
    }

    private static String stored(String text) {
        return text.replace('\0', '␀');
    }
}
