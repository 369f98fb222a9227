// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.InputException;
import io.couchflow.testkit.Dialect;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetaschemaIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'a': {'form': 'x'} | m.json:1:27, at "/tables/a/form": "form" is not a key here. The nearest is "from".
            'a': {'types': {'d': 'dat'}} | The nearest is "date".
            'a': {'from': ['x']} | at "/tables/a/from": this must be a string
            'a': {'joins': 'x'} | this must be an object
            'a': {'exclude': ['x', 'a..b']} | at "/tables/a/exclude/1": "a..b" is not a path
            'a': {}, 'a': {} | "a" stands here twice
            'a': {'rename': {'x': 'n', 'y': 'N'}} | another path is renamed to "n" too
            'a': {,} | m.json:1:19: this is not valid JSON
            'a': {'joins': {'x': 'a'}} | a cycle, "a" -> "a"
            'a': {'joins': {'x': 'b'}}, 'b': {'joins': {'y': 'c'}}, 'c': {'joins': {'z': 'b'}} | at "/tables/c/joins/z": the joins form a cycle, "b" -> "c" -> "b"
            """)
    void refusesAFileWithThePlaceOfItsMistake(String tables, String message) {
        assertThatThrownBy(() -> ViewFixture.metaschema(tables))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesJoinsThatDoubleAtEachHop() {
        String tables = IntStream.range(0, 100)
                .mapToObj(i -> "'t%d': {'joins': {'a': 't%d', 'b': 't%d'}}".formatted(i, i + 1, i + 1))
                .collect(joining(","));
        assertThatThrownBy(() -> ViewFixture.metaschema(tables)).hasMessageContaining("more than 29 joins");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'from': 'orders' | there is no split value "orders". The nearest is "order".
            'member': 'total' | there is no base table
            'from': 'order', 'member': 'totl' | at "/tables/a/member": there is no column with the path "totl". The nearest is "total".
            'from': 'order', 'exclude': ['delivry'] | The nearest is "delivery".
            'from': 'order', 'rename': {'basket.skew': 's'} | The nearest is "basket.sku".
            'from': 'order', 'types': {'delivery': 'text'} | The nearest is "delivery.zip".
            'from': 'order', 'joins': {'userid': 'user'} | The nearest is "userId".
            'from': 'order', 'joins': {'userId': 'usr'} | there is no split value or table "usr". The nearest is "user".
            """)
    void namesWhatNoDatabaseHasOnlyWhenAsked(String definition, String message) throws SQLException {
        try (ViewFixture shop = new ViewFixture(Dialect.SQLITE)) {
            shop.restart("'a': {" + definition + "}");
            shop.put(
                    "{'_id':'u','type':'user'}",
                    "{'_id':'o','type':'order','total':1,'userId':'u','delivery':{'zip':'1'},'basket':[{'sku':'p'}]}");
            assertThat(shop.mistakes())
                    .singleElement()
                    .asString()
                    .startsWith("m.json:1:")
                    .contains(message);
        }
    }
}
