// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnmatchedPathsTest {
    private static final byte[] DOCUMENT = """
            {"phone": null, "address": {"zip": 1}, "cards": [[{"number": 1}]], "tmp_a": {}, "pins": {"ann": 1}}""".getBytes(UTF_8);

    private static UnmatchedPaths of(String columns, String exclude) {
        return new UnmatchedPaths(
                ColumnRules.parseDeclarations(columns),
                FlattenFixture.rules(Map.of("exclude", exclude)).redactor());
    }

    @Test
    void pathsThatAreThereAreNotReported() {
        UnmatchedPaths paths =
                of("phone:text, address:json, address.zip", "cards.number, tmp_*, *.zip, pins, pins.ann");
        paths.observe(DOCUMENT);

        assertThat(paths.state()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            Phone:text;   '';            columns names "Phone", which no document has had so far. The nearest is "phone".
            zip;          '';            The nearest is "address.zip".
            '';           card.number;   exclude names "card.number", which no document has had so far. The nearest is "cards.number".
            cards.number; '';            which is inside an array. A column cannot be declared there.
            pins.anne;    pins;          The nearest is "pins".
            """)
    void anotherIsReportedWithTheNearest(String columns, String exclude, String line) {
        UnmatchedPaths paths = of(columns, exclude);
        assertThat(paths.report()).isEmpty();
        paths.observe(DOCUMENT);

        assertThat(paths.report()).singleElement().asString().endsWith(line);
    }

    @Test
    void aPathIsFoundBehindAnyNumberOfOthersAndAnyDepth() {
        UnmatchedPaths paths = of("", "address.zip");
        IntStream.range(0, 11_000).forEach(i -> paths.observe(("{\"k" + i + "\":1}").getBytes(UTF_8)));
        paths.observe(("{\"a\":" + "[".repeat(90_000) + "]".repeat(90_000) + "}").getBytes(UTF_8));
        assertThat(paths.report()).hasSize(1);
        paths.observe(DOCUMENT);

        assertThat(paths.report()).isEmpty();
    }
}
