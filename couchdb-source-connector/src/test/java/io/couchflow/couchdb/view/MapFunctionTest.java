// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class MapFunctionTest {
    private static String valueOf(MapFunction function, String document) {
        return new String(function.rowsOf(document.getBytes(UTF_8)).toJson(key -> true), UTF_8);
    }

    @Test
    void aFunctionThatNeverEndsIsStopped() {
        MapCode code = new MapCode("function (doc) { while (true) try { doc.n } finally { continue } }", "null");
        try (MapFunction warm = new MapFunction(code);
                MapFunction function = new MapFunction(code, Duration.ofMillis(200))) {
            warm.load();
            assertThatThrownBy(() -> valueOf(function, "{}")).hasMessage("it ran past the time limit of 200ms");
        }
    }

    @Test
    void aDocumentDeeperThanTheStackFailsOnlyIfItIsEmitted() {
        String deep = "\"d\":" + "[".repeat(90_000) + "]".repeat(90_000) + "}";
        try (MapFunction function =
                new MapFunction(new MapCode("function (doc) { emit(1, doc.all ? doc : doc.d.length) }", "null"))) {
            assertThat(valueOf(function, "{" + deep)).isEqualTo("{\"value\":1}");
            assertThatThrownBy(() -> valueOf(function, "{\"all\":true," + deep))
                    .hasMessage("it emitted a value that is too deep or too large");
        }
    }

    @Test
    void aFunctionSeesNothingOfTheHostAndLivesInUtc() {
        String map = "function (doc) { emit(1, [typeof Java, typeof load, typeof print, new Date(0).getHours()]) }";
        try (MapFunction function = new MapFunction(new MapCode(map, "null"))) {
            assertThat(valueOf(function, "{}")).isEqualTo("{\"value\":[\"undefined\",\"undefined\",\"undefined\",0]}");
        }
    }
}
