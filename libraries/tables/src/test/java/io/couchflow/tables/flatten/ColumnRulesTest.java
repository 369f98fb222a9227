// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnRulesTest {
    private static FlattenFixture declaring(String columns) {
        return new FlattenFixture(Map.of("columns", columns));
    }

    @Test
    void convertsDeclaredTypes() {
        FlattenFixture warehouse =
                declaring(" n : INT64,\r\n a.p:Decimal( 2 ):Amount , d:date, t:timestamp, u:timestamp, j:json,");
        assertThat(
                        warehouse.put(
                                "{'n':2.0,'a':{'p':1.5},'d':'2024-02-29','t':'2024-01-01T01:00:00.5+01:00','u':1000,'j':{'k':1}}"))
                .containsExactly(
                        entry("n", 2L),
                        entry("amount", new BigDecimal("1.50")),
                        entry("d", LocalDate.of(2024, 2, 29)),
                        entry("t", Instant.parse("2024-01-01T00:00:00.500Z")),
                        entry("u", Instant.ofEpochSecond(1)),
                        entry("j", "{\"k\":1}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int64 | 1.5 | v__number
            int64 | '07' | v__text
            int64 | 1e999999999 | v__text
            decimal(2) | 1.234 | v__number
            decimal(2) | 1e37 | v__number
            decimal(2) | 1e-999999999 | v__number
            decimal(2) | '007' | v__text
            date | '2023-02-29' | v__text
            date | '0001-01-01' | v__text
            timestamp | '2024-01-01T00:00:00' | v__text
            timestamp(seconds) | 1e15 | v__number
            date(dd.MM.yyyy) | '30.02.2024' | v__text
            map | [1] | v__json
            text | 1e300 | v__number
            """)
    void aValueThatDoesNotFitGoesToASiblingEvenIfItComesFirst(String type, String value, String sibling) {
        FlattenFixture warehouse = declaring("v:" + type);
        assertThat(warehouse.put("{'v':" + value + "}")).containsOnlyKeys(sibling);
        assertThat(warehouse.columns()).containsExactly("v", sibling);
    }

    @Test
    void aDeclaredJsonColumnTakesScalars() {
        FlattenFixture warehouse = declaring("v:json");
        assertThat(warehouse.put("{'v' : 'a\\'b' }")).containsExactly(entry("v", "\"a\\\"b\""));
        assertThat(warehouse.put("{'v':1.50,'w':1}")).containsEntry("v", "1.50");
        assertThat(warehouse.put("{'v':true}")).containsExactly(entry("v", "true"));
    }

    @Test
    void aDeclaredNameIsKeptForItsPath() {
        FlattenFixture warehouse = declaring("total::amount, a\\.b::dotted");
        assertThat(warehouse.put("{'amount':1}").keySet())
                .singleElement()
                .asString()
                .startsWith("amount_");
        assertThat(warehouse.put("{'total':2,'a.b':3}")).containsExactly(entry("amount", 2.0), entry("dotted", 3.0));
    }

    @Test
    void aDeclaredColumnIsGrantedInAFullTable() {
        FlattenFixture warehouse = new FlattenFixture(Map.of("columns", "v:text", "max.columns", "0"));
        assertThat(warehouse.put("{'w':1,'v':'x'}")).containsOnly(entry("v", "x"), entry("_extra", "{\"w\":1}"));
    }

    @Test
    void leavesOutExcludedPaths() {
        FlattenFixture warehouse = new FlattenFixture(Map.of("exclude", "basket, delivery.*, tmp_*, *.secret"));
        assertThat(warehouse.put("{'basket':[1],'delivery':{'a':{'b':1}},'tmp_1':1,'tmp':2,'u':{'secret':1,'n':3}}"))
                .containsExactly(entry("tmp", 2.0), entry("u_n", 3.0));
    }

    @Test
    void leavesThemOutOfArraysAndJsonColumnsToo() {
        FlattenFixture warehouse =
                new FlattenFixture(Map.of("exclude", "cards.number, cards.o.x*, j.k", "columns", "j:json"));
        assertThat(warehouse.put("{'cards':[{'number':'1','n':1.50},[{'number':[2]}],{'o':{'x1':1,'y':2,'x2':3}},4],"
                        + "'j':{'k':1,'l':2},'other':[ {'number' : 1} ]}"))
                .containsOnly(
                        entry("cards", "[{\"n\":1.50},[{}],{\"o\":{\"y\":2}},4]"),
                        entry("j", "{\"l\":2}"),
                        entry("other", "[ {\"number\" : 1} ]"));
        Table table = warehouse.table();
        assertThat(table.arrayView(table.columns().get(0)).elements())
                .noneMatch(element -> element.path().keys().contains("number"));
    }

    @Test
    void anyChoiceOfMembersCanBeCutFromAnElement() throws IOException {
        List<String> values = List.of("1", "'é,'", "{'x':[1]}", "null", "-2.5e3");
        ObjectMapper json = new ObjectMapper();
        FlattenFixture warehouse = new FlattenFixture(Map.of("exclude", "v.x*"));
        for (String space : List.of("", " \n")) {
            for (int cut = 0; cut < 1 << values.size(); cut++) {
                List<String> all = new ArrayList<>();
                for (int i = 0; i < values.size(); i++) {
                    all.add(space + ((cut >> i & 1) == 1 ? "'x" : "'k") + i + "':" + space + values.get(i) + space);
                }
                String left =
                        all.stream().filter(member -> member.contains("'k")).collect(joining(",", "[{", "}]"));
                Object stored =
                        warehouse.put("{'v':[{" + String.join(",", all) + "}]}").get("v");
                assertThat(json.readTree((String) stored)).isEqualTo(json.readTree(left.replace('\'', '"')));
            }
        }
    }

    @Test
    void withoutACatalogEveryRowHasTheDeclaredColumnsAndTheRestInExtra() {
        ColumnRules rules = FlattenFixture.rules(Map.of("columns", "name:text, total:decimal(2)"));
        Flattener flattener = Flattener.ofDeclaredColumns(rules);
        byte[] document = "{\"total\":\"n/a\",\"more\":1}".getBytes(UTF_8);
        Row row = flattener.flatten(flattener.catalog().tableOfTopic("shop"), RowKey.of("a"), document);
        assertThat(row.table().columns())
                .extracting(Column::name)
                .containsExactly("name", "total", "id__full", "_extra");
        assertThat(row.values()).containsExactly(null, null, null, "{\"total\":\"n/a\",\"more\":1}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:float | "float" is not a type
            a:decimal(31) | is not a type
            a..b:text | is not a path
            a:text, a:json | declared twice
            a:text:x, b:text:X | declared twice
            a:text:x:y | is not of the form
            a:object:x | is not of the form path:object
            a:map, a.b:text | is a map
            a:timestamp(secs) | is neither a unit
            a:date(YYYY-MM-DD) | is neither a unit
            a:date(yyyy-mm-dd) | is neither a unit
            a:date(dd/MM/yy) | is neither a unit
            a:timestamp(yyyy-MM-dd hh:mm) | is neither a unit
            """)
    void refusesABadDeclaration(String columns, String cause) {
        assertThatThrownBy(() -> declaring(columns))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith("columns: ")
                .hasMessageContaining(cause);
    }

    @Test
    void aPatternMayHoldCommasColonsNamesAndAnOffset() {
        String columns = "a : Date( MMM d, yyyy ) : born , w (kg):number, b:timestamp(yyyy-MM-dd HH:mm xx)";
        assertThat(Declaration.normalize(columns))
                .isEqualTo("a:Date( MMM d, yyyy ):born,w (kg):number,b:timestamp(yyyy-MM-dd HH:mm xx)");
        assertThat(declaring(columns).put("{'a':'feb 9, 2024','w (kg)':'3.25','b':'2024-01-01 01:30 +0100'}"))
                .containsExactly(
                        entry("born", LocalDate.of(2024, 2, 9)),
                        entry("w__kg_", 3.25),
                        entry("b", Instant.parse("2024-01-01T00:30:00Z")));
    }
}
