// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.tables.TableSettings;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchDocumentTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'_id':'a'}                                      |         | {'_rev':'1-a'}
            {'n':1.50,'_id':'a','_rev':'2-b','\\u00e9':'\\n'} |         | {'_rev':'2-b','n':1.50,'\\u00e9':'\\n'}
            { 'a' : 1 , 'b' : [ true ] , 'c' : null }        |         | {'_rev':'1-a','a' : 1,'b' : [ true ],'c' : null}
            {'_id':'b','_source':1,'_source_':2,'_json':{}}  |         | {'_rev':'1-a','_id_':'b','_source_':1,'_source__':2,'_json_':{}}
            {'o':{'_id':1,'_rev':'x'},'id':2}                |         | {'_rev':'1-a','o':{'_id':1,'_rev':'x'},'id':2}
            {'a':1,'o':{'x':[1],'y':2,'z':3},'b':4}          | a, o.x  | {'_rev':'1-a','o':{'y':2,'z':3},'b':4}
            {'_rev':'2-b','o':{'x':1},'p':{'x':2},'q':3}     | *.x, _* | {'_rev':'2-b','o':{},'p':{},'q':3}
            {'c':[{'x':1,'y':2},[{'x':3}],4],'d':[{'x':5}]}  | c.x     | {'_rev':'1-a','c':[{'y':2},[{}],4],'d':[{'x':5}]}
            """)
    void keepsItsOwnBytesButForItsIdAndWhatIsExcludedOrReserved(String json, String exclude, String expected) {
        SearchDocument document = parse(json.replace('\'', '"'), exclude == null ? "" : exclude);
        assertThat(document.nested()).asString(UTF_8).isEqualTo(expected.replace('\'', '"'));
    }

    @Test
    void isOneLine() {
        byte[] json = "{\r\n\"a\":\n[1,\n2]\n}".getBytes(UTF_8);
        assertThat(SearchDocument.parse(json, RowKey.of("a"), null, ColumnRules.DEFAULT)
                        .nested())
                .asString(UTF_8)
                .isEqualTo("{\"a\": [1, 2]}");
    }

    @Test
    void asTextItStillLacksWhatIsExcluded() {
        assertThat(parse("{\"secret\":1,\"n\":2}", "secret").asText("why"))
                .asString(UTF_8)
                .isEqualTo("{\"_rev\":\"1-a\",\"_refusal\":\"why\",\"_json\":\"{\\\"n\\\":2}\"}");
    }

    @Test
    void depthPastTheStackIsNoticed() {
        assertThat(parse("{\"a\":" + "[".repeat(90_000) + "]".repeat(90_000) + "}", "a.b")
                        .isTooDeep())
                .isTrue();
        assertThat(parse("{\"a\":" + "[".repeat(90_000) + "]".repeat(90_000) + "}", "")
                        .isTooDeep())
                .isTrue();
        assertThat(parse("{\"a\":" + "[".repeat(90) + "]".repeat(90) + "}", "").isTooDeep())
                .isFalse();
    }

    private static SearchDocument parse(String json, String exclude) {
        ColumnRules rules = TableSettings.columns(new AbstractConfig(
                TableSettings.defineColumns(new ConfigDef()), Map.of(TableSettings.EXCLUDE, exclude), false));
        return SearchDocument.parse(json.getBytes(UTF_8), RowKey.of("a"), "1-a", rules);
    }
}
