// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class EveryValueTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Rebuilds each document's values from its row and the catalog alone. Two tasks take turns. */
    @Property(tries = 300, seed = "1")
    void everyValueLandsInExactlyOneColumn(
            @ForAll("documents") List<Map<String, Object>> documents, @ForAll @IntRange(min = 0, max = 40) int limit)
            throws IOException {
        List<String> log = new ArrayList<>();
        Map<String, String> settings = Map.of("max.columns", Integer.toString(limit));
        List<FlattenFixture> tasks = List.of(
                new FlattenFixture(new MemoryCatalogLog(log), settings),
                new FlattenFixture(new MemoryCatalogLog(log), settings));
        for (int i = 0; i < documents.size(); i++) {
            String json = JSON.writeValueAsString(documents.get(i));
            Row row = tasks.get(i % 2).row(RowKey.of("a"), json);

            List<Map.Entry<List<String>, String>> expected = new ArrayList<>();
            addLeaves(List.of(), JSON.readTree(json), expected);
            List<Map.Entry<List<String>, String>> found = new ArrayList<>();
            for (Column column : row.table().columns()) {
                Object value = row.values().get(column.position());
                if (value != null) {
                    boolean isJson = column.kind().type() == Kind.Type.JSON;
                    addLeaves(
                            column.path().keys(),
                            isJson ? JSON.readTree((String) value) : JSON.valueToTree(value),
                            found);
                }
            }
            assertThat(found).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(row.table().fieldCount()).isLessThanOrEqualTo(limit);
            assertThat(row.table().columns().stream().map(column -> Spelling.fold(column.name())))
                    .doesNotHaveDuplicates()
                    .doesNotContain("id", "rev");
            assertThat(row.table().columns())
                    .allMatch(column -> column.name().getBytes(UTF_8).length <= 63
                            && column.name().matches("(?U)\\w+"));
        }
    }

    private static void addLeaves(List<String> path, JsonNode node, List<Map.Entry<List<String>, String>> leaves) {
        if (node.isObject()) {
            node.properties()
                    .forEach(field -> addLeaves(
                            Stream.concat(path.stream(), Stream.of(field.getKey()))
                                    .toList(),
                            field.getValue(),
                            leaves));
        } else if (node.isBigInteger()) {
            addLeaves(path, JsonNodeFactory.instance.textNode(node.asText()), leaves);
        } else if (node.isNumber()) {
            BigDecimal exact = node.isDouble() ? new BigDecimal(node.doubleValue()) : node.decimalValue();
            leaves.add(Map.entry(path, exact.stripTrailingZeros().toString()));
        } else if (!node.isNull()) {
            leaves.add(Map.entry(path, node.toString()));
        }
    }

    @Provide
    Arbitrary<List<Map<String, Object>>> documents() {
        return objects(values(3)).list().ofMinSize(1).ofMaxSize(6);
    }

    private static Arbitrary<Map<String, Object>> objects(Arbitrary<Object> values) {
        Arbitrary<String> keys = Arbitraries.of(
                "a",
                "A",
                "á",
                "b",
                "a_b",
                "a.b",
                "a__text",
                "",
                " ",
                "id",
                "id_",
                "1",
                "\"",
                "😀",
                "k".repeat(70),
                "k".repeat(71));
        return Arbitraries.maps(keys, values).ofMaxSize(5);
    }

    private static Arbitrary<Object> values(int depth) {
        Arbitrary<Object> scalars = Arbitraries.<Object>oneOf(List.of(
                        Arbitraries.of(true, false),
                        Arbitraries.integers(),
                        Arbitraries.longs(),
                        Arbitraries.doubles(),
                        Arbitraries.bigIntegers().between(BigInteger.ZERO, BigInteger.TWO.pow(70)),
                        Arbitraries.strings().withChars("a1 \"\\\né€").ofMaxLength(5)))
                .injectNull(0.1);
        if (depth == 0) {
            return scalars;
        }
        Arbitrary<Object> inner = values(depth - 1);
        return Arbitraries.<Object>oneOf(
                List.of(scalars, objects(inner), inner.list().ofMaxSize(2)));
    }
}
