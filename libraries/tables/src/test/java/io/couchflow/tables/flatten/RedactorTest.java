// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.routing.Split;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedactorTest {
    private static final String KEY = "Jefe";
    private static final ObjectMapper JSON = new ObjectMapper();

    private static Redactor redactor(String exclude, String mask) {
        return FlattenFixture.rules(Map.of("exclude", exclude, "mask", mask, "mask.key", KEY))
                .redactor();
    }

    private static String hash(String text) {
        return Hashing.hmacSha256(KEY.getBytes(UTF_8)).hashString(text, UTF_8).toString();
    }

    private static String apply(Redactor redactor, String json) {
        return new String(redactor.apply("a", json.replace('\'', '"').getBytes(UTF_8)), UTF_8).replace('"', '\'');
    }

    @Test
    void theHashIsThatOfRfc4231() {
        assertThat(apply(redactor("", "v"), "{'v':'what do ya want for nothing?'}"))
                .isEqualTo("{'v':'5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            | **.p | {'p':'7','a':[[{'\\u0070':7}]],'b':{'p':7.0 },'q':7} | {'p':#,'a':[[{'\\u0070':#}]],'b':{'p':# },'q':7}
            | a | {'a':{'b':['7',null,''],'c':70e-1}} | {'a':{'b':[#,null,''],'c':#}}
            | a | {'a':{'7' : '7'},'a':7} | {'a':{#:#},'a':#}
            | * | {'_id':'a','_rev':'1-a','n':7} | {'_id':'a','_rev':'1-a','n':#}
            | *.**._id | {'_id':'a','o':{'_id':'7'}} | {'_id':'a','o':{'_id':#}}
            **.p | **.p, q | {'p':1,'q':7,'o':{'p':{}}} | {'q':#,'o':{}}
            a.**.x* | | {'x':1,'a':{'x1':1,'b':[{'c':{'x':2,'y':3}}]}} | {'x':1,'a':{'b':[{'c':{'y':3}}]}}
            ** | | {'n':1,'_id':'a','_deleted':true,'m':2} | {'_id':'a','_deleted':true}
            """)
    void changesNothingButTheValuesAtItsPaths(String exclude, String mask, String json, String expected) {
        assertThat(apply(redactor(Strings.nullToEmpty(exclude), Strings.nullToEmpty(mask)), json))
                .isEqualTo(expected.replace("#", "'" + hash("7") + "'"));
    }

    @Test
    void agreesWithARegularExpressionOverRandomDocuments() throws IOException {
        Random random = new Random(17);
        for (int round = 0; round < 2000; round++) {
            String exclude = pattern(random);
            String mask = pattern(random);
            JsonNode document = JSON.createObjectNode().setAll(Map.of("a", tree(random, 4), "b", tree(random, 4)));
            byte[] json = (round % 2 == 0 ? document.toString() : document.toPrettyString()).getBytes(UTF_8);

            assertThat(JSON.readTree(redactor(exclude, mask).apply("a", json)))
                    .as("%s and %s on %s", exclude, mask, document)
                    .isEqualTo(redacted(document, "", regex(exclude), regex(mask)));
        }
    }

    private static String pattern(Random random) {
        return random.ints(1 + random.nextInt(4), 0, 5)
                .mapToObj(List.of("a", "b", "c", "*", "**")::get)
                .collect(joining("."));
    }

    private static String regex(String pattern) {
        return pattern.replace("**", "#").replace(".", "").replace("*", ".").replace("#", ".*") + ".*";
    }

    private static JsonNode tree(Random random, int depth) {
        int type = depth == 0 ? 0 : random.nextInt(4);
        if (type == 0) {
            return TextNode.valueOf("é," + random.nextInt(9));
        } else if (type == 1) {
            return JSON.createArrayNode().add(tree(random, depth - 1)).add(tree(random, depth - 1));
        }
        ObjectNode object = JSON.createObjectNode();
        random.ints(3, 'a', 'd').forEach(key -> object.set(Character.toString(key), tree(random, depth - 1)));
        return object;
    }

    private static JsonNode redacted(JsonNode node, String path, String exclude, String mask) {
        if (node.isTextual()) {
            return path.matches(mask) ? TextNode.valueOf(hash(node.asText())) : node;
        } else if (node.isArray()) {
            return JSON.createArrayNode()
                    .addAll(node.valueStream()
                            .map(element -> redacted(element, path, exclude, mask))
                            .toList());
        }
        ObjectNode kept = JSON.createObjectNode();
        node.forEachEntry((key, value) -> {
            if (!(path + key).matches(exclude)) {
                kept.set(key, redacted(value, path + key, exclude, mask));
            }
        });
        return kept;
    }

    @Test
    void holdsInColumnsArraysExtraAndElasticsearch() {
        Map<String, String> settings = Map.of("mask", "**.p", "mask.key", KEY, "max.columns", "2");
        String json = "{'p':'secret','l':[{'p':'secret'}],'o':{'p':'secret'}}";
        String hash = hash("secret");

        assertThat(new FlattenFixture(settings).put(json))
                .isEqualTo(Map.of(
                        "p", hash, "l", "[{\"p\":\"" + hash + "\"}]", "_extra", "{\"o\":{\"p\":\"" + hash + "\"}}"));
        byte[] bytes = json.replace('\'', '"').getBytes(UTF_8);
        assertThat(SearchDocument.parse(bytes, RowKey.of("a"), null, FlattenFixture.rules(settings))
                        .nested())
                .asString(UTF_8)
                .isEqualTo(new String(bytes, UTF_8).replace("secret", hash));
    }

    @Test
    void aSplitTakesTheFirstValueAndNeverNamesATableAfterAMaskedOne() {
        Split split = TableSettings.split(new AbstractConfig(
                TableSettings.defineRouting(new ConfigDef()),
                Map.of("split.field", "form, o.owner, type", "mask", "o", "mask.key", KEY),
                false));

        assertThat(Stream.of(
                                "{'type':'t','form':'f'}",
                                "{'form':'','type':'t'}",
                                "{'form':[],'o':{'owner':'ann'}}",
                                "{}")
                        .map(json -> split.valueOf("a", json.replace('\'', '"').getBytes(UTF_8))))
                .containsExactly("f", "t", hash("ann"), null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"o.owner", "o", "**.owner", "o.own*"})
    void aSplitByAnExcludedFieldIsRefused(String exclude) {
        AbstractConfig config = new AbstractConfig(
                TableSettings.defineRouting(new ConfigDef()),
                Map.of("split.field", "form, o.owner", "exclude", exclude),
                false);

        assertThatThrownBy(() -> TableSettings.split(config))
                .hasMessageContainingAll("o.owner", "from exclude to mask");
    }

    @Test
    void refusesWhatItCannotDo() {
        assertThatThrownBy(() -> redactor("", "**._id")).hasMessageContaining("cannot be masked");
        assertThatThrownBy(() -> redactor("a**", "")).hasMessageContaining("more than one *");
        assertThatThrownBy(() -> new FlattenFixture(Map.of("mask", "p")).put("{'p':1}"))
                .hasMessageContaining("needs mask.key");
        assertThatThrownBy(() -> FlattenFixture.rules(Map.of("mask", "o", "columns", "o.n:int64")))
                .hasMessageContaining("mask turns it into text");
    }
}
