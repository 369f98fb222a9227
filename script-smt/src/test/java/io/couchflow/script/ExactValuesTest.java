// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static io.couchflow.script.Scripts.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExactValuesTest {
    private static final String NUMBERS =
            "[9007199254740993,9007199254740992,-9007199254740993,1.0,1,2.50,-0,-0.0,1e20,"
                    + "100000000000000000000,1E-400,1e400,1e9999999999,0.12345678901234567890123,0.1,0.10000000000000000000001,"
                    + "7".repeat(400) + "]";
    private static final Script SORT =
            Scripts.compile("d => ({moved: {in: [...d.l].sort((a, b) => a - b).map(n => [n][0])}})");

    @ParameterizedTest
    @ValueSource(strings = {"d", "({...d})", "structuredClone(d)"})
    void valuesThatStayInPlaceKeepTheirSpelling(String body) {
        String document = "{\"big\":9007199254740993,\"price\":10.0,\"l\":" + NUMBERS
                + ",\"__proto__\":{\"__proto__\":1,\"toJSON\":2},\"\":\"\\u0000😀\\uD83Dx\\uDE00\\uD83D\",\"z\":null}";
        assertThat(run("d => " + body, document)).isEqualTo(document);
    }

    @Test
    void aFieldThatTheScriptNeverReadsKeepsItsBytes() {
        String field = "{ \"b\":\"\\u00e9\", \"1\":" + "[".repeat(50_000) + "]".repeat(50_000) + "}";
        assertThat(run("d => { d.n = 1; return d }", "{\"o\":" + field + "}"))
                .isEqualTo("{\"o\":" + field + ",\"n\":1}");
    }

    @Test
    void whatIsUnchangedInAMovedObjectKeepsItsBytes() {
        assertThat(run(
                        "d => { d.o.n++; return {moved: d.o, sum: d.o.price + d.o.in.x} }",
                        "{\"o\":{\"n\":1,\"price\":2.50,\"in\":{ \"x\":1.0 }}}"))
                .isEqualTo("{\"moved\":{\"n\":2,\"price\":2.50,\"in\":{ \"x\":1.0 }},\"sum\":3.5}");
    }

    @Test
    void longNumbersStayExactWhenMovedOrCopiedThroughText() {
        assertThat(run(
                        "d => ({x: d.b, y: {z: [d.a, d.c]}, copy: JSON.parse(JSON.stringify(d.o))})",
                        "{\"a\":9007199254740993,\"b\":9007199254740992,\"c\":0.12345678901234567890123,"
                                + "\"o\":[-18446744073709551617,1e400]}"))
                .isEqualTo("{\"x\":9007199254740992,\"y\":{\"z\":[9007199254740993,0.12345678901234567890123]},"
                        + "\"copy\":[-18446744073709551617,1e400]}");
    }

    @Test
    void aLargeIntegerIsANumberToComputeWith() {
        assertThat(run(
                        "d => ({type: typeof d.ns, at: new Date(d.ns / 1e6), same: d.ns === d.too, own: 2n ** 64n + 1n})",
                        "{\"ns\":1700000000123456789,\"too\":1700000000123456789}"))
                .isEqualTo("{\"type\":\"number\",\"at\":\"2023-11-14T22:13:20.123Z\",\"same\":true,"
                        + "\"own\":18446744073709551617}");
    }

    @Property(seed = "6", tries = 300)
    void neighboursKeepTheirDigitsAndTheirOrder(@ForAll("crowds") List<BigInteger> numbers) {
        String sorted = numbers.stream().sorted().map(String::valueOf).collect(Collectors.joining(","));
        assertThat(run(SORT, "{\"l\":" + numbers + "}")).isEqualTo("{\"moved\":{\"in\":[" + sorted + "]}}");
    }

    @Provide
    Arbitrary<List<BigInteger>> crowds() {
        return Arbitraries.of(20, 53, 54, 63, 64, 100, 1030)
                .flatMap(bits -> Arbitraries.integers()
                        .between(-9, 9)
                        .map(offset -> BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(offset))))
                .flatMap(number -> Arbitraries.of(number, number.negate()))
                .list()
                .ofMaxSize(40);
    }
}
