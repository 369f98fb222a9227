// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import io.couchflow.javascript.Contexts;
import io.couchflow.script.graal.ScriptSource;
import io.couchflow.settings.Durations;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.jspecify.annotations.Nullable;

/** The settings of {@link TransformDocument}. */
record ScriptSettings(String source, Duration timeLimit) {
    static final String SCRIPT = "script";
    static final String TIME_LIMIT = "script.time.limit";

    static ConfigDef definition() {
        return new ConfigDef()
                .define(
                        SCRIPT,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        ConfigDef.LambdaValidator.with(ScriptSettings::checkSyntax, () -> "JavaScript"),
                        Importance.HIGH,
                        "JavaScript: a function from document to document, or a CommonJS module that exports one."
                                + " A result of `null` removes the document.")
                .define(
                        TIME_LIMIT,
                        ConfigDef.Type.STRING,
                        Script.DEFAULT_TIME_LIMIT.toSeconds() + "s",
                        Durations.validator(),
                        Importance.LOW,
                        "How long the script may take to load, and to run on one document.");
    }

    static ScriptSettings parse(Map<String, ?> properties) {
        AbstractConfig config = new AbstractConfig(definition(), properties, false);
        // The parsed value is trimmed, which would shift the lines that errors name.
        return new ScriptSettings(
                String.valueOf(config.originals().get(SCRIPT)), Durations.parse(config.getString(TIME_LIMIT)));
    }

    Script compile() {
        try {
            return Script.compile(source, SCRIPT, timeLimit);
        } catch (ScriptException e) {
            throw new ConfigException(e.getMessage());
        }
    }

    /** Runs nothing, since a worker validates on threads that all connectors share. */
    private static void checkSyntax(String name, @Nullable Object value) {
        if (!(value instanceof String text) || text.isBlank()) {
            throw new ConfigException(name + " must hold a JavaScript function, such as doc => doc.");
        }
        ScriptSource code = new ScriptSource(text, name);
        try (Context context = Contexts.isolated().build()) {
            code.parse(context);
        } catch (PolyglotException e) {
            throw new ConfigException(ScriptErrors.explain(code, null, e, null).getMessage());
        }
    }
}
