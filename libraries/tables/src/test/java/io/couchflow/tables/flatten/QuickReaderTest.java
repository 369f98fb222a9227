// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuickReaderTest {
    private static final String KNOWN = "{'s':'','n':1,'big':9007199254740993,'o':{'é':true},'l':[{'k':1},[],'']}";

    private final FlattenFixture warehouse = new FlattenFixture();

    QuickReaderTest() {
        warehouse.put(KNOWN);
    }

    @Test
    void readsAUsualDocument() {
        Row row = quick("{ '_id':'a', '_rev':'1-x', 's':'é\\n\\u00e9', 'n':-0.25, 'big':7, 'new':null, 'none':{},\n"
                + "'o':{'é':false}, 'l':[ {'k':1.5}, [{'any':true}], '\\t', null ] }");
        assertThat(row.rev()).isEqualTo("1-x");
        assertThat(row.values())
                .containsExactly("é\né", -0.25, 7L, false, "[ {\"k\":1.5}, [{\"any\":true}], \"\\t\", null ]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'new':1}",
                "{'s':1}",
                "{'big':0.5}",
                "{'l':[true]}",
                "{'l':[{'new':1}]}",
                "{'s':[]}",
                "{'n':1,'n':null}",
                "{'s':'\\u0000'}",
                "{'l':['\\ud800']}",
                "{'_id':'b'}",
                "{'_deleted':true}",
                "{'_attachments':{'a':{}}}",
                "{'n':1e400}",
                "{'n':01}",
                "{'n':1.}",
                "{'n':-}",
                "{'n':1,}",
                "{'s':'\\x'}",
                "{'s':'",
                "{} {}",
                "[]",
                ""
            })
    void leavesTheRestToTheFlattener(String json) {
        assertThat(quick(json)).isNull();
    }

    @Property(seed = "3", tries = 2000)
    void roundsFractionsAsJavaDoes(
            @ForAll long digits,
            @ForAll @IntRange(min = 0, max = 63) int shift,
            @ForAll @IntRange(min = 1, max = 20) int places) {
        String number = BigDecimal.valueOf(digits >> shift, places).toPlainString();
        assertThat(quick("{'n':" + number + "}").values().get(1)).isEqualTo(Double.parseDouble(number));
    }

    private Row quick(String json) {
        return warehouse.flattener.flattenUsual(
                warehouse.table(), RowKey.of("a"), json.replace('\'', '"').getBytes(UTF_8));
    }
}
