// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorIT {
    private static boolean matches(String selector, String document) {
        return Selector.parse(selector).matches(document.getBytes(UTF_8));
    }

    private static boolean finds(String pattern, String text) {
        return matches("{\"a\":{\"$regex\":" + new TextNode(pattern) + "}}", "{\"a\":" + new TextNode(text) + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            [];                                   A selector is a JSON object
            {} {};                                not one JSON value
            {a:1};                                not valid JSON
            {"a":{"$like":1}};                    no operator "$like"
            {"a":{"$in":1}};                      $in takes an array
            {"a":{"$mod":[0,1]}};                 $mod takes a divisor other than 0
            {"$gt":1};                            needs a field
            {"a..b":1};                           "a..b" has an empty part
            {"a":{"$regex":"(a"}};                is invalid: a ( has no )
            {"a":{"$regex":"a(*SKIP)b"}};         uses (*SKIP)
            {"a":{"$regex":"(*CRLF)a$"}};         uses (*CRLF)
            """)
    void aRefusalNamesItsCause(String selector, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Selector.parse(selector))
                .withMessageContaining(cause);
    }

    @Test
    void itKnowsWhichFieldsItReads() {
        Selector selector = Selector.parse("""
                {"_conflicts.0": {"$exists": true}, "$or": [{"a\\\\.b": {"$elemMatch": {"c": 1}}}]}""");

        assertThat(selector.reads("_conflicts")).isTrue();
        assertThat(selector.reads("a.b")).isTrue();
        assertThat(selector.reads("c")).isFalse();
        assertThat(Selector.parse("{\"$and\":[{\"$keyMapMatch\":{\"$gt\":\"\"}}]}")
                        .reads("c"))
                .isTrue();
    }

    @Test
    void valuesMayNestDeeperThanTheStack() {
        String deep = "{\"a\":" + "[{\"b\":".repeat(45_000) + "%s" + "}]".repeat(45_000) + "}";

        assertThat(matches(deep.formatted(1), deep.formatted("1.0"))).isTrue();
        assertThat(matches(deep.formatted(1), deep.formatted(2))).isFalse();
    }

    @Test
    void integersPastTheLargestDoubleKeepEveryDigit() {
        String huge = "1" + "0".repeat(400);

        assertThat(matches("{\"a\":{\"$gt\":" + huge + "0}}", "{\"a\":" + huge + "1}"))
                .isTrue();
        assertThat(matches("{\"a\":{\"$gt\":1e308,\"$mod\":[10,1]}}", "{\"a\":" + huge + "1}"))
                .isTrue();
    }

    @Test
    void aPrefixDoesNotPartALetterFromItsAccent() {
        assertThat(matches("{\"a\":{\"$beginsWith\":\"e\"}}", "{\"a\":\"et\"}")).isTrue();
        assertThat(matches("{\"a\":{\"$beginsWith\":\"e\"}}", "{\"a\":\"e\\u0301t\"}"))
                .isFalse();
    }

    @Test
    void patternsMayRepeatOverALongText() {
        assertThat(finds("^(a|bc)*$", "abc".repeat(100_000))).isTrue();
        assertThat(finds("\\w+@b", "abc".repeat(100_000) + " a@b")).isTrue();
        assertThat(finds("(?i).*order.*", "abc".repeat(100_000))).isFalse();
    }

    @Test
    void conditionsInsideConditionsAreRefusedBeforeTheyFillTheHeap() {
        assertThat(finds("(?(?=".repeat(8) + "a" + ")a|x)".repeat(8), "a")).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Regex("(?(?=".repeat(60) + "a" + ")a|x)".repeat(60)))
                .withMessageContaining("a condition that is too long, or nests too deep");
    }

    @Test
    void callsThatWouldNeverCompileAreRefused() {
        assertThat(finds("^" + "((?+1)(?+1))".repeat(8) + "(a)$", "a".repeat(511)))
                .isTrue();
        assertThat(finds("((?+1))".repeat(490) + "(a)", "a".repeat(491))).isTrue();
        for (String calls : new String[] {"((?+1)(?+1))".repeat(60), "((?+1))".repeat(20_000)}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new Regex(calls + "(a)"))
                    .withMessageContaining("subroutine calls that nest too deep");
        }
    }

    @Test
    void endlessBacktrackingGivesNoVerdict() {
        Regex regex = new Regex("^(a|aa)+$", Duration.ofSeconds(1));
        assertThatThrownBy(() -> regex.isFoundIn("a".repeat(100) + "b"))
                .isInstanceOf(Selector.NoVerdict.class)
                .hasMessage("a $regex is still backtracking after 1 s");
    }
}
