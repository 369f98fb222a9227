// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.InputException;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KnownPathTest {
    private static final String KNOWN = "{'s':'','n':1,'big':9007199254740993,'o':{'é':true},'l':[{'k':1},[],'']}";

    private final List<String> log = new ArrayList<>();
    private final FlattenFixture warm = new FlattenFixture(new MemoryCatalogLog(log), Map.of());

    KnownPathTest() {
        warm.put(KNOWN);
        warm.put(KNOWN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                KNOWN,
                "{'n':-0.25,'s':'é\\n','big':7,'new':null,'none':{}}",
                "{'sn':1,'\\u0073':'escaped key'}",
                "{'s':1,'big':0.5,'n':1e400}",
                "{'l':[{'k':1,'new':1},{'k':''},true]}",
                "{'s':[],'o':1}",
                "{'s':'','n':1,'n':null,'o':{'é':true},'o':{}}",
                "{'\\ud83d\\ude00':1,'q\\'':2}",
                "{'_id':'b','_attachments':{'a':{}}}"
            })
    void earlierDocumentsChangeNeitherARowNorItsClaims(String json) {
        List<String> coldLog = new ArrayList<>(log);
        Map<String, Object> row = new FlattenFixture(new MemoryCatalogLog(coldLog), Map.of()).put(json);
        for (int i = 0; i < 3; i++) {
            assertThat(warm.put(json)).isEqualTo(row);
        }
        assertThat(log).isEqualTo(coldLog);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'s':'','n':01}",
                "{'s':'','n':-}",
                "{'s':'',}",
                "{'s' 1}",
                "{'s':'\\x'}",
                "{'s':'",
                "{'s':''",
                "{'s':''} {}"
            })
    void malformedJsonAtAKnownPathIsRefused(String json) {
        assertThatThrownBy(() -> warm.put(json)).isInstanceOf(InputException.class);
        assertThat(warm.put("{'s':'x'}")).isEqualTo(Map.of("s", "x"));
    }

    @Test
    void rowsStayRightWhenKeysThatAreDataOverflowTheCache() {
        for (int i = 0; i < 30_000; i++) {
            assertThat(warm.put("{'k" + i + "':null,'n':2}")).isEqualTo(Map.of("n", 2.0));
        }
    }
}
