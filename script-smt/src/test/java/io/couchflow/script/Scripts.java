// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.couchflow.errors.InputException;
import java.time.Duration;

/** Runs a script once, on the document "a". */
final class Scripts {
    /** So that a loaded machine never reaches it. */
    private static final Duration AMPLE = Duration.ofMinutes(5);

    private Scripts() {}

    static Script compile(String source) {
        return new Script(source, "t.js", AMPLE);
    }

    static String run(String source, String json) {
        try (Script script = compile(source)) {
            return run(script, json);
        }
    }

    static String run(Script script, String json) {
        byte[] result = script.apply("a", json.getBytes(UTF_8));
        return result == null ? null : new String(result, UTF_8);
    }

    static String failure(String source, String json) {
        return catchThrowableOfType(InputException.class, () -> run(source, json))
                .getMessage();
    }
}
