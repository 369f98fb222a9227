// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.tables.catalog.ArrayView;
import io.couchflow.tables.catalog.Element;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElementsTest {
    private final List<String> log = new ArrayList<>();

    private FlattenFixture open(Map<String, String> settings) {
        return new FlattenFixture(new MemoryCatalogLog(log), settings);
    }

    @Test
    void readsAndWritesVersionOne() {
        for (int run = 0; run < 2; run++) {
            open(Map.of("max.columns", "1")).put("{'v':[{'a':{'b':1},'c':2}]}");
            assertThat(String.join("\n", log.subList(2, log.size()))).isEqualTo("""
                    {"version":1,"table":"db","array":"v","view":"db_x_v"}
                    {"version":1,"table":"db","array":"v","role":"field","kind":"number","path":["a","b"]}
                    {"version":1,"table":"db","array":"v","role":"extra"}""");
        }
    }

    @Test
    void keysThatAreDataStopAtTheLimit() {
        FlattenFixture warehouse = open(Map.of());
        IntStream.range(0, 1000).forEach(i -> warehouse.put("{'v':[{'k" + i + "':1}]}"));
        assertThat(log).hasSize(3 + ArrayView.MAX_ELEMENTS + 1);
    }

    @Test
    void aClaimMadeTwiceCountsOnce() {
        open(Map.of()).put("{'v':['x',1]}");
        log.addAll(List.copyOf(log));
        Table table = open(Map.of()).table();
        assertThat(table.arrayView(table.columns().get(0)).elements())
                .extracting(Element::kind)
                .containsExactly(Kind.TEXT, Kind.NUMBER);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[1e999, {'a' :\t123456789012345678901234567890,'b':[-1e-999]}]",
                "['\\ud800\\uD83D\\uDE00\\\\uD800\\\\\\udc00 \\uD7FF']",
                "[\t \t1]"
            })
    void marksLeaveTheValueAsItIs(String array) throws IOException {
        String stored = (String) open(Map.of()).put("{'v':" + array + "}").get("v");
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(stored)).isEqualTo(json.readTree(array.replace('\'', '"')));
    }
}
