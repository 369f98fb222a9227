// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static io.couchflow.script.Scripts.failure;
import static io.couchflow.script.Scripts.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.InputException;
import io.couchflow.javascript.Heap;
import io.couchflow.javascript.Watchdog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxTest {
    @Test
    void nothingLeadsOutOfTheEngine() {
        assertThat(run("""
                d => ({found: `Java java Packages Polyglot Graal load loadWithNewGlobal read readbuffer readline quit exit
                    print process fetch XMLHttpRequest WebAssembly Worker`.split(/\\s+/).filter(name => name in globalThis)})""", "{}")).isEqualTo("{\"found\":[]}");
    }

    @Test
    void aFileCannotBeImported(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("m.mjs"), "export default 1");
        try (Script script = Scripts.compile("let outcome; import('" + file.toUri()
                + "').then(() => outcome = 'read', () => outcome = 'refused'); module.exports = d => ({outcome})")) {
            assertThat(run(script, "{}")).isEqualTo("{\"outcome\":\"refused\"}");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "for (;;) try { for (;;); } finally { continue }",
                "/^(a+)+\\1b$/.test('a'.repeat(80))",
                "return {get x() { for (;;); }}",
                "Promise.resolve().then(() => { for (;;); }); return d"
            })
    void aScriptThatNeverEndsIsStopped(String statement) {
        assertThatThrownBy(() -> {
                    try (Script script = new Script("d => { " + statement + " }", "t.js", Duration.ofMillis(300))) {
                        run(script, "{}");
                    }
                })
                .isInstanceOf(InputException.class)
                .hasMessageEndingWith("it ran past the time limit of 300ms.");
    }

    @Test
    void loadingHasTheTimeLimitToo() {
        assertThatThrownBy(() -> new Script("for (;;);", "t.js", Duration.ofMillis(50)))
                .hasMessageContainingAll("cannot be loaded", "time limit of 50ms");
    }

    @Test
    void runawayRecursionIsAnError() {
        assertThat(failure("const f = d => ({d: f(d)})\nmodule.exports = f", "{}"))
                .contains("\"a\"")
                .containsAnyOf("Maximum call stack size exceeded", "recursed too deeply");
    }

    @ParameterizedTest
    @ValueSource(strings = {"for (;;) kept.push(new ArrayBuffer(10000))", "kept.push(new ArrayBuffer(2e9))"})
    void runawayMemoryIsAnErrorAndTheNextDocumentRuns(String statement) {
        try (Script script =
                Scripts.compile("const kept = []; module.exports = d => { if (d.bad) " + statement + "; return d }")) {
            assertThatThrownBy(() -> run(script, "{\"bad\":true}"))
                    .isInstanceOf(InputException.class)
                    .hasMessageContainingAll("\"a\"", "heap was nearly full");
            assertThat(run(script, "{}")).isEqualTo("{}");
        }
    }

    @Test
    void dataThatPilesUpOverManyDocumentsIsDroppedBeforeTheHeapRunsOut() {
        try (Script script = Scripts.compile("const kept = []; module.exports = d => ({kept: kept.push(d)})")) {
            String document = "{\"s\":\"" + "x".repeat(50_000) + "\"}";
            int loads = 0;
            for (long read = 0; read < 2 * Runtime.getRuntime().maxMemory(); read += document.length()) {
                loads += run(script, document).equals("{\"kept\":1}") ? 1 : 0;
            }
            assertThat(loads).isBetween(3, 30);
        }
    }

    @Test
    void aHeapThatSomethingElseFilledStopsNoCall() throws InterruptedException {
        List<byte[]> ballast = new ArrayList<>();
        try (Script script = Scripts.compile("d => ({length: d.s.length})")) {
            String document = "{\"s\":\"" + "x".repeat(50_000) + "\"}";
            run(script, document);
            System.gc();
            Runtime jvm = Runtime.getRuntime();
            long missing = (long) (0.83 * jvm.maxMemory()) - (jvm.totalMemory() - jvm.freeMemory());
            Stream.generate(() -> new byte[10_000]).limit(missing / 10_000).forEach(ballast::add);
            System.gc();
            for (long read = 0; read < Heap.SUSPECT_BYTES; read += document.length()) {
                assertThat(run(script, document)).isEqualTo("{\"length\":50000}");
            }
            Watchdog watchdog = new Watchdog(Duration.ofMillis(50));
            CountDownLatch stopped = new CountDownLatch(1);
            watchdog.begin(stopped::countDown);
            stopped.await();
            assertThat(watchdog.end()).contains("time limit");
        } finally {
            ballast.clear();
        }
    }

    @Test
    void garbageIsNotHeldAgainstAScript() {
        assertThat(run("d => { for (let i = 0; i < 2000; i++) new ArrayBuffer(300000); return d }", "{}"))
                .isEqualTo("{}");
    }
}
