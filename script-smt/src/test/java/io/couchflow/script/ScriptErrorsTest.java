// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static io.couchflow.script.Scripts.failure;
import static io.couchflow.script.Scripts.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.InputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptErrorsTest {
    @Test
    void anErrorNamesTheLineAndTheDocument() {
        assertThat(failure("\nconst tidy = (d) =>\n  d.category.trim()\nmodule.exports = (d) => [d].map(tidy)", "{}"))
                .isEqualTo("The script \"t.js\" failed on the document \"a\" at line 3:"
                        + " TypeError: Cannot read property 'trim' of undefined.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "throw d",
                "throw d.s",
                "throw new Error(JSON.stringify(d).toUpperCase())",
                "throw Object.assign(new Error(), {name: d.s})",
                "throw {toString() { throw d.s }}",
                "d.none[d.s]",
                "JSON.parse(d.s)",
                "BigInt(d.s)",
                "new RegExp(d.s + '(')",
                "eval(d.s)",
                "d.n()",
                "return {get x() { throw d.s }}"
            })
    void anErrorNeverQuotesTheDocument(String statement) {
        assertThatThrownBy(() -> run("d => {\n" + statement + "\n}", "{\"s\":\"hunter2 ключ\",\"n\":4711}"))
                .isInstanceOf(InputException.class)
                .hasNoCause()
                .message()
                .contains("\"a\" at line 2")
                .doesNotContainIgnoringCase("hunter", "ключ", "4711");
    }

    @Test
    void theScriptsOwnWordsAreShown() {
        assertThat(failure("d => { throw new Error(`Unknown currency ${d.c}`) }", "{\"c\":\"XAU 5\"}"))
                .endsWith("Error: Unknown currency ***.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            d => { d.n = 1 }               | it returned undefined. Return an object, or null to remove the document.
            d => JSON.stringify(d)         | it returned a value of type string
            d => false                     | it returned a value of type boolean
            d => new Date()                | it returned a value of type string
            d => d => d                    | it returned a value of type function
            d => [d]                       | it returned an array
            d => new Map()                 | it returned a Map or Set
            async d => d                   | it returned a Promise
            d => d.self = d                | its result holds itself
            d => ({l: Array(40).fill("x".repeat(1e6))}) | its result is larger than 32 MiB
            """)
    void aResultThatIsNoDocumentIsRefused(String source, String cause) {
        assertThat(failure(source, "{}")).contains("the document \"a\": " + cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            const a = 1\\nconst = 2        | at line 2: SyntaxError: expected BindingIdentifier
            module.exports = d => {\\n d   | at line 2: SyntaxError
            \\nconst _ = require("lodash") | at line 2: Error: require is not available
            const f = d => d               | it exports no function. End it with module.exports = f
            export default d => d          | Use module.exports
            """)
    void aScriptThatCannotBeLoadedSaysWhy(String source, String cause) {
        assertThat(failure(source.replace("\\n", "\n"), "{}"))
                .startsWith("The script \"t.js\" cannot be loaded")
                .contains(cause);
    }

    @Test
    void inputThatIsNoDocumentIsRefused() {
        assertThat(failure("d => d", "[]")).endsWith("\"a\", which is not one JSON object.");
        assertThat(failure("d => d", "{} {}")).endsWith("\"a\", which is not one JSON object.");
        assertThat(failure("d => d", "{\"l\":[secret"))
                .contains("is not valid JSON at byte")
                .doesNotContain("secret");
        assertThat(failure("d => ({m: d.l})", "{\"l\":" + "[".repeat(1000) + "]".repeat(1000) + "}"))
                .endsWith("nests deeper than 1000 levels.");
    }
}
