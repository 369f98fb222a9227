// SPDX-License-Identifier: Apache-2.0
package io.couchflow.settings;

import io.couchflow.errors.InputException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Validators whose messages never quote the value, which may be a secret in the wrong place. */
public final class Validators {
    private Validators() {}

    /** A whole number within both bounds. */
    public record Range(long min, long max) implements ConfigDef.Validator {
        @Override
        public void ensureValid(String name, @Nullable Object value) {
            if (!(value instanceof Number number) || number.longValue() < min || number.longValue() > max) {
                throw new ConfigException(name + " must be "
                        + (max == Long.MAX_VALUE ? "at least " + min : "from " + min + " to " + max) + ".");
            }
        }
    }

    public static Range atLeast(long min) {
        return new Range(min, Long.MAX_VALUE);
    }

    /** In any letter case. */
    public static ConfigDef.Validator oneOf(String... choices) {
        return required(text -> {
            if (Stream.of(choices).noneMatch(text::equalsIgnoreCase)) {
                throw new IllegalArgumentException("Give one of " + String.join(", ", choices) + ".");
            }
        });
    }

    /** Like {@link #parsedBy}, but it refuses an empty text. */
    public static ConfigDef.Validator required(Consumer<String> parser) {
        return (name, value) -> {
            if ("".equals(value)) {
                throw new ConfigException(name + " must not be empty.");
            }
            parsedBy(parser).ensureValid(name, value);
        };
    }

    /** Reads settings as Kafka does, whose own message about a value of the wrong type would quote it. */
    public static AbstractConfig parse(ConfigDef definition, Map<String, String> settings) {
        for (ConfigDef.ConfigKey key : definition.configKeys().values()) {
            try {
                ConfigDef.parseType(key.name, settings.get(key.name), key.type);
            } catch (ConfigException e) {
                throw new ConfigException(key.name + " must be "
                        + (key.type == ConfigDef.Type.BOOLEAN ? "true or false." : "a whole number."));
            }
        }
        return new AbstractConfig(definition, settings, false);
    }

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
