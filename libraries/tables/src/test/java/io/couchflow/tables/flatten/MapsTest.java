// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MapsTest {
    private static String object(String keyFormat, int count, String value) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> "'" + keyFormat.replace("#", String.valueOf(i)) + "':" + value)
                .collect(joining(",", "{", "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1.#.0-beta.1 | 1 | {'n':1} | true
            2024-01-0# | 1 | 1 | true
            2024-01-0#T10:00:00.000Z | 2 | [1] | true
            123e4567-E89B-12d3-a456-42661417400# | 1 | 1 | true
            user:0123456789abcdef0123456789abcde# | 1 | 1 | true
            ann#@example.org | 1 | 'x' | true
            10.0.0.# | 1 | 1 | true
            fe80::# | 1 | 1 | true
            https://example.org/# | 1 | 1 | true
            1000# | 1 | 1 | true
            "#" | 8 | 1 | true
            1.# | 8 | 1 | true
            "#" | 3 | 'line' | false
            q# | 60 | 'yes' | false
            q# | 100 | true | false
            section_2_question_# | 60 | {'score':1} | false
            x# | 3 | 1 | false
            """)
    void anObjectIsAMapIfItsKeysPlainlyAreData(String keys, int count, String value, boolean isMap) {
        FlattenFixture warehouse = new FlattenFixture();
        String object = object(keys, count, value);
        Map<String, Object> row = warehouse.put("{'o':{'m':" + object + "},'n':1}");

        assertThat(row).hasSize(isMap ? 2 : count + 1);
        assertThat(row.get("o_m")).isEqualTo(isMap ? object.replace('\'', '"') : null);
        assertThat(ColumnNotes.of(warehouse.table(), warehouse.table().columns().get(0), ColumnRules.DEFAULT)
                        .isPresent())
                .isEqualTo(isMap);
    }

    @Test
    void aFewNamesAmongTheDataAndALargeSetOfNamesMakeMapsToo() {
        String users = new Random(1)
                .longs(70)
                .mapToObj(n -> "'" + Long.toString(n, 36) + "':true")
                .collect(joining(",", "{", "}"));
        assertThat(new FlattenFixture()
                        .put("{'time':{'created':'a','modified':'b','1.0.0':'a','1.0.1':'b'},'users':" + users
                                + ",'form':{'name':'a','age':1,'2024-01-01':1}}"))
                .containsOnlyKeys("time", "users", "form_name", "form_age", "form_2024_01_01");
    }

    @Test
    void everyTaskFollowsTheCatalogWhateverItsOwnDocumentsLookLike() {
        List<String> log = new ArrayList<>();
        FlattenFixture first = new FlattenFixture(new MemoryCatalogLog(log), Map.of());
        FlattenFixture second = new FlattenFixture(new MemoryCatalogLog(log), Map.of());
        second.put("{'old':{'a':1}}");
        first.put("{'new':{'2024-01-01':1}}");

        assertThat(second.put("{'new':{'a':1,'a':2},'old':{'2024-01-01':1}}"))
                .containsExactly(entry("new", "{      \"a\":2}"), entry("old_2024_01_01", 1.0));
        assertThat(second.put("{'new':{ }}")).isEmpty();
        assertThat(second.put("{'new':[1]}")).containsOnlyKeys("new__json");
    }

    @Test
    void aDeclarationDecides() {
        assertThat(new FlattenFixture(Map.of("columns", "a:object, b:MAP:c, d.2024-01-01:int64"))
                        .put("{'a':{'2024-01-01':1},'b':{'x':1},'d':{'2024-01-01':1}}"))
                .containsOnlyKeys("a_2024_01_01", "c", "d_2024_01_01");
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 10, 180})
    void aDeepObjectLeavesRoomForOthers(int limit) {
        FlattenFixture warehouse = new FlattenFixture(Map.of("max.columns", String.valueOf(limit)));
        warehouse.put("{'deep':{'er':" + object("k#", 300, "1") + "}}");
        Table table = warehouse.table();

        assertThat(ColumnNotes.of(table, table.column(Column.Role.EXTRA), ColumnRules.DEFAULT)
                        .orElseThrow())
                .contains("\"deep\" has " + table.fieldCount(), "as map or json");
        assertThat(warehouse.put("{'deep':{'er':{'k300':1}},'small':{'a':1}}")).containsOnlyKeys("small_a", "_extra");
        assertThat(warehouse.put("{'deep':{'er':" + object("k#", 300, "'x'") + "}}"))
                .containsKey("deep_er_k1__text");
        assertThat(warehouse.put("{'late':1}")).containsOnlyKeys("late");
        warehouse.put(object("t#", 300, "1"));
        assertThat(table.fieldCount()).isEqualTo(limit);
    }

    @Test
    void flatteningAMapTakesAReload() {
        List<String> log = new ArrayList<>();
        new FlattenFixture(new MemoryCatalogLog(log), Map.of()).put("{'m':{'1.0.0':1}}");
        Map<String, String> settings = Map.of("columns", "m:object");
        FlattenFixture changed = new FlattenFixture(new MemoryCatalogLog(log), settings);
        assertThatThrownBy(() -> changed.put("{'m':{'1.0.0':1}}")).hasMessageContaining("couchflow reload");

        ColumnPlan plan = new ColumnPlan(changed.table(), FlattenFixture.rules(settings), NaturalKinds.UNKNOWN);
        changed.catalog.append(List.copyOf(plan.required()));
        assertThat(changed.put("{'m':{'1.0.0':1}}")).containsOnlyKeys("m_1_0_0");
        assertThat(changed.columns()).containsExactly("m_1_0_0");
    }
}
