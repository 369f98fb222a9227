// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static io.couchflow.script.Scripts.run;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @Test
    void runsAModuleInModernSyntax() {
        String module = """
                #!/usr/bin/env node
                'use strict'
                class Name {
                  #parts
                  constructor(...parts) { this.#parts = parts }
                  toJSON() { return this.#parts.map((part) => part.trim()).join(' ') }
                }
                const f = ({ first, last, ...rest }) => {
                  for (const key of ['junk']) delete rest[key]
                  const { year } = rest.born.match(/(?<year>\\d{4})/).groups
                  return { ...rest, name: new Name(first, last), year: +year, city: rest.home?.city ?? `none` }
                }
                module.exports = f // the end""";
        assertThat(run(module, """
                {"_id":"a","first":" Ana ","last":"Paz","junk":[1],"born":"2 May 2000"}""")).isEqualTo("""
                {"_id":"a","born":"2 May 2000","name":"Ana Paz","year":2000,"city":"none"}""");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "d => ({n: 1})",
                " d => ({n: 1});\n",
                "function (d) { return {n: 1} } // comment",
                "\uFEFFmodule.exports = function (d) { return {n: 1} };",
                "n = 1; exports.default = d => ({n})"
            })
    void takesAFunctionAloneOrExported(String source) {
        assertThat(run(source, "{}")).isEqualTo("{\"n\":1}");
    }

    @Test
    void nullOrDeletedRemovesTheDocument() {
        assertThat(run("d => null", "{}")).isNull();
        assertThat(run("d => ({...d, _deleted: true})", "{}")).isNull();
    }

    @Test
    void theBodyOfADeleteSkipsTheScript() {
        assertThat(run("d => d.no.such", "{\"_deleted\":true}")).isEqualTo("{\"_deleted\":true}");
    }

    @Test
    void theIdAndRevisionCannotChange() {
        String document = "{\"_id\":\"a\",\"_rev\":\"1-x\"}";
        assertThat(run("d => ({})", document)).isEqualTo(document);
        assertThat(run("d => { d._id = 'b'; d._rev = 5; return d }", document)).isEqualTo(document);
        assertThat(run("d => ({_id: 'b', _rev: 'c'})", "{}")).isEqualTo("{}");
    }

    @Test
    void writesAResultAsJsonStringifyDoes() {
        String values = """
                {date: new Date(0), nan: NaN, none: undefined, f() {}, s: Symbol(), boxed: [Object(1), Object('x')],
                 holes: [undefined, , () => 1], get got() { return 0.1 + 0.2 }, e: [1e21, 1e-7, 2 ** 40, -0, 6 / 2],
                 map: new Map([[1, 2]]), proxy: new Proxy([1], {}), key: {toJSON: (key) => key}, 2: 'first',
                 text: 'é\\n"😀', inherited: Object.create({x: 1})}""";
        assertThat(run("d => ({v: " + values + "})", "{}"))
                .isEqualTo(run("d => ({v: JSON.parse(JSON.stringify(" + values + "))})", "{}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Object.assign({}, d)",
                "Object.fromEntries(Object.entries(d))",
                "structuredClone(d)",
                "Object.freeze(d)",
                "{ 'use strict'; try { Object.freeze(d).o = 1 } catch { return d } }",
                "{ const c = {}; for (const k in Object.create(d)) c[k] = d[k]; return c }",
                "{ const c = Object.create(d); c.o = 1; return d }",
                "Object.create(null, Object.getOwnPropertyDescriptors(d))",
                "{ const {o} = d; d.o = 1; Object.defineProperty(d, 'o', {value: o}); return d }",
                "{ const {o} = d; return Object.defineProperty(d, 'o', {get: () => o}) }",
                "{ const {l} = d; delete d.l; d.l = l; return d }",
                "{ for (let i = 0; i < 3000; i++) d[i] = 0; return {n: d.n, o: d.o, l: d.l} }",
                "d.o === d.o && Array.isArray(d.l) && d.hasOwnProperty('l') && 'o' in d ? d : null"
            })
    void fieldsThatAreBuiltOnDemandActAsPlainProperties(String body) {
        String document = "{\"n\":1,\"o\":{\"p\":[{}]},\"l\":[1,\"x\"]}";
        assertThat(run("d => " + body, document)).isEqualTo(document);
    }

    @Test
    void seesChangesInsideAndToNestedFields() {
        assertThat(run(
                        "d => { d.o.p = 2; d.l.push(3); d.r = 'new'; delete d.x; return d }",
                        "{\"o\":{\"p\":1},\"l\":[],\"r\":{},\"x\":[]}"))
                .isEqualTo("{\"o\":{\"p\":2},\"l\":[3],\"r\":\"new\"}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "o.n = 2",
                "o.more = 2",
                "delete o.n",
                "delete o.l; o.l = 2",
                "o.l[0].k = 2",
                "o.l.pop()",
                "Object.defineProperty(o, 'n', {value: 2})",
                "Object.defineProperty(o, 'n', {enumerable: false})",
                "Object.setPrototypeOf(o, {toJSON: () => 2})",
                "o.n = {get first() { o.s = 2; return 1 }}"
            })
    void everyChangeToANestedObjectIsWritten(String statement) {
        String document = "{\"o\":{\"n\":1,\"s\":\"x\",\"l\":[{\"k\":1}]}}";
        String change = "d => { const {o} = d; " + statement + "; return ";
        assertThat(run(change + "d }", document))
                .isNotEqualTo(document)
                .isEqualTo(run(change + "JSON.parse(JSON.stringify(d)) }", document));
    }

    @Test
    void anEarlierDocumentKeepsItsOwnFields() {
        try (Script script = Scripts.compile("let first; module.exports = d => first ??= d")) {
            run(script, "{\"l\":[1]}");
            assertThat(run(script, "{\"l\":[2]}")).isEqualTo("{\"l\":[1]}");
        }
    }

    @Test
    void formatsForALocale() {
        assertThat(run("d => ({n: d.n.toLocaleString('de-DE')})", "{\"n\":1234.5}"))
                .isEqualTo("{\"n\":\"1.234,5\"}");
    }
}
