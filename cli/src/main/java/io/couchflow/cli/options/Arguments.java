// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.options;

import io.couchflow.settings.Durations;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.ITypeConverter;

/** Reads the options' values. An address in the wrong place is refused unshown, since it may hold a password. */
public final class Arguments {
    private Arguments() {}

    /** The name of a database or a topic. */
    public static final class Name implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            return notAnAddress(text, "a name").strip();
        }
    }

    public static Path file(String text) {
        return Path.of(notAnAddress(text, "a file"));
    }

    public static Duration duration(String text) {
        try {
            return text.strip().equals("0") ? Duration.ZERO : Durations.parse(notAnAddress(text, "a duration"));
        } catch (IllegalArgumentException e) {
            throw new ConfigException(e.getMessage());
        }
    }

    private static String notAnAddress(String text, String wanted) {
        if (text.contains("://")) {
            throw new ConfigException("It takes " + wanted + ", not a server's address.");
        }
        return text;
    }
}
