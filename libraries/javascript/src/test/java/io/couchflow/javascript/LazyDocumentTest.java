// SPDX-License-Identifier: Apache-2.0
package io.couchflow.javascript;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares what code sees of a lazy document with what it sees of the engine's own {@code JSON.parse}. */
class LazyDocumentTest {
    private static final String DOCUMENT = """
             { "s" : "é😀\\\\\\"\\u0000\\ud83d" , "twice":1, "n":10.0, "10":true, "2":null, "twice":{"z":-0}, "":"\\\\",
              "o":{"b":false,"1":1e400,"a":{}, "__proto__":{"x":2147483648}, "length":9007199254740993},
              "l":[ 3 , [[], [1.5, "中"]], {"k":[{}]}, null ], "k\\u00e9y":"" }""";

    /** Frozen or not, each property with its attributes, to any depth. */
    private static final String OBSERVE = """
            (act, frozen, json, open) => {
              const each = (v, f) => v !== null && typeof v === 'object' ? f(v) : Object.is(v, -0) ? '-0' : typeof v + v
              const freeze = (v) => (each(v, (o) => Object.values(Object.freeze(o)).forEach(freeze)), v)
              const show = (v) => each(v, (o) => [Array.isArray(o), Object.isExtensible(o), Object.isFrozen(o),
                Reflect.ownKeys(o).map((k) => [k, {...Object.getOwnPropertyDescriptor(o, k), value: show(o[k])}])])
              const observe = (d) => {
                let outcome
                try { outcome = show(act(d)) } catch (e) { outcome = e.name }
                return JSON.stringify([outcome, show(d)])
              }
              return [open(), open(), frozen ? freeze(JSON.parse(json)) : JSON.parse(json)].map(observe)
            }""";

    private static final Context CONTEXT = Contexts.isolated().build();
    private static final Map<Boolean, LazyDocument.Factory> FACTORIES =
            Map.of(false, new LazyDocument.Factory(CONTEXT, false), true, new LazyDocument.Factory(CONTEXT, true));

    @AfterAll
    static void close() {
        CONTEXT.close();
    }

    private static Value opener(String document, boolean frozen) throws IOException {
        IndexedJson json = IndexedJson.of(document.getBytes(UTF_8));
        return Contexts.function(
                CONTEXT, none -> FACTORIES.get(frozen).of(json, Map.of()).open());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return JSON.stringify(d)",
                "return {...d, ...d.o}",
                "const keys = []; for (const k in Object.create(d.o)) keys.push(k); return keys",
                "d.n++; d.o.b = [d.s]; d.twice = undefined; d.more = 1; d.o[1] = 'one'; d.o[0] = 0",
                "'use strict'; d.o.b = 1",
                "'use strict'; d.o.a.more = 1",
                "'use strict'; d.l[1][1][0] = 2",
                "delete d.s; delete d.o[1]; d.s = 'again'; return [delete d.l[0], 's' in d, d.n]",
                "d.l.push(1); d.l[1][0].push(2); d.l.reverse()",
                "d.l.length = 1",
                "const heir = Object.create(d); heir.n = 1; return [heir, heir.s]",
                "const other = {}; return [Reflect.set(d, 'n', 1, other), other, Reflect.set({}, 's', 2, d)]",
                "Object.defineProperty(d, 'n', {value: 10}); Object.defineProperty(d, 's', {enumerable: false})",
                "Object.defineProperty(d, 'n', {writable: false}); d.n = 2; Object.defineProperty(d.o, 'b', {get: () => 1})",
                "Object.seal(d).n = 1; delete d.s; Object.freeze(d.o).b = 2",
                "Object.setPrototypeOf(d, null); d.n = d.s; return Object.assign(d.o, {b: 1, c: 2})",
                "const p = new Proxy(d, {}); p.n = 1; delete p.s; return Object.entries(p)",
                "with (d.o) { b = length }",
                "for (let i = 0; i < 3000; i++) d['k' + i] = d[i] = i; for (const k in d) if (d[k] > 10) delete d[k]; d.n = d.s"
            })
    void actsAsAParsedDocument(String statements) throws IOException {
        for (boolean frozen : FACTORIES.keySet()) {
            Value seen = CONTEXT.eval("js", OBSERVE)
                    .execute(
                            CONTEXT.eval("js", "d => {" + statements + "}"),
                            frozen,
                            DOCUMENT,
                            opener(DOCUMENT, frozen));
            assertThat(seen.getArrayElement(0).asString())
                    .as("frozen: %s", frozen)
                    .isEqualTo(seen.getArrayElement(2).asString())
                    .isEqualTo(seen.getArrayElement(1).asString());
        }
    }

    @Test
    void readsMoreKeysThanItRemembersShapesFor() throws IOException {
        String document = IntStream.range(0, 6_000)
                .mapToObj(i -> "\"k" + i + "\":{\"n" + i + "\":" + i + "}")
                .collect(joining(",", "{", "}"));
        assertThat(CONTEXT.eval("js", "open => JSON.stringify(open())")
                        .execute(opener(document, true))
                        .asString())
                .isEqualTo(document);
    }

    @Test
    void readsDeeperThanTheStack() throws IOException {
        String document = "{\"v\":".repeat(40_000) + "[".repeat(40_000) + "7" + "]".repeat(40_000) + "}".repeat(40_000);
        String descend = "open => { let v = open(); while (typeof v === 'object') v = v.v ?? v[0]; return v }";
        assertThat(CONTEXT.eval("js", descend).execute(opener(document, true)).asInt())
                .isEqualTo(7);
    }
}
