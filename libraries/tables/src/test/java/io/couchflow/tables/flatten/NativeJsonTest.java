// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class NativeJsonTest {
    private static void assertBecomes(String given, String expected) {
        assertThat(NativeJson.of(given.replace('\'', '"'))).isEqualTo(expected.replace('\'', '"'));
        assertThat(NativeJson.of(expected.replace('\'', '"'))).isEqualTo(expected.replace('\'', '"'));
    }

    @Test
    void whatBothDatabasesTakeStaysAsItIs() {
        String json = "{'é':[1.50, -0, 1e308, 9223372036854775807, '\\ud83d\\ude00', '\\\\u0000', '\\\\ud800']}";
        assertBecomes(json, json);
    }

    @Test
    void numbersThatWouldBeRefusedOrRoundedBecomeStrings() {
        assertBecomes("['é',1e999,1e-999,9223372036854775808,1]", "['é','1e999','1e-999','9223372036854775808',1]");
        assertBecomes("1e999", "'1e999'");
    }

    @Test
    void nulAndLoneSurrogatesAreSpeltOut() {
        assertBecomes("{'\\u0000':'\\ud800x\\uDC00'}", "{'␀':'\\\\uD800x\\\\uDC00'}");
    }

    @Test
    void whatIsTooDeepOrHasTooLongAKeyBecomesItsText() {
        assertBecomes(
                "[".repeat(99) + "[{'a':[1e999]}],2" + "]".repeat(99),
                "[".repeat(99) + "'[{\\'a\\':[1e999]}]',2" + "]".repeat(99));
        String key = "k".repeat(16_001);
        assertBecomes("[{'a':1e999,'" + key + "':{},'b':1},2]", "['{\\'a\\':1e999,\\'" + key + "\\':{},\\'b\\':1}',2]");
    }
}
