// SPDX-License-Identifier: Apache-2.0
package io.couchflow.settings;

import io.couchflow.errors.InputException;
import java.util.function.Consumer;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;

/** Validators whose messages never quote the value, which may be a secret in the wrong place. */
public final class Validators {
    private Validators() {}

    /** Accepts a text that is empty, or that the parser takes. The parser's message says what is wrong. */
    public static ConfigDef.Validator parsedBy(Consumer<String> parser) {
        return (name, value) -> {
            if (value == null) {
                throw new ConfigException(name + " must not be null.");
            }
            try {
                String text = value instanceof Password secret ? secret.value() : value.toString();
                if (!text.isEmpty()) {
                    parser.accept(text);
                }
            } catch (PatternSyntaxException e) {
                throw new ConfigException(name + " is not a regular expression: " + e.getDescription() + ".");
            } catch (InputException | IllegalArgumentException e) {
                throw new ConfigException(name + ": " + e.getMessage());
            }
        };
    }
}
