// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.copy.UserText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** Refuses what the parser takes, but a command would drop or might show. */
record GivenOptions(ParseResult given) {
    /** These may hold a login that no message shows, or are checked as the settings that they stand for. */
    private static final Set<String> FREE_TEXT =
            Set.of("--url", "--output", "--connect", "--query", "--db-regex", "--set", "--channels", "--split");

    private static final Set<String> MAY_BE_EMPTY = Set.of("--split", "--topic-prefix");

    void checkEach(List<String> arguments) {
        arguments.forEach(this::refuseSingleDash);
        given.matchedOptionsSet().forEach(GivenOptions::checkValues);
        given.matchedPositionalsSet().forEach(files -> refuseStray(files, arguments));
    }

    void checkTogether() {
        exclude("--dt", "--databaseType");
        exclude("--no-verbose", "--verbose");
        if (given.commandSpec().parent() == null) {
            require("--listen", "--port");
            require("--name", "--port");
        } else if (given.commandSpec().name().equals("status")) {
            require("--port", "--web");
            require("--listen", "--web");
            require("--interval", "--watch", "--web");
            exclude("--no-wait", "--watch");
            exclude("--no-wait", "--web");
        }
    }

    /** The parser would take {@code -once} for {@code -o nce}. */
    private void refuseSingleDash(String argument) {
        String name = argument.replaceFirst("(?s)=.*", "");
        OptionSpec meant =
                name.matches("-\\w.+") ? given.commandSpec().optionsMap().get("-" + name) : null;
        if (meant != null && !given.commandSpec().optionsMap().containsKey(name)) {
            throw new ConfigException(meant.longestName() + " begins with two dashes.");
        }
    }

    private static void checkValues(OptionSpec option) {
        String name = option.longestName();
        if (!option.isMultiValue() && option.typedValues().stream().distinct().count() > 1) {
            throw new ConfigException(name + " is given twice, with different values. It takes one.");
        }
        for (String value : option.typeInfo().isBoolean() ? List.<String>of() : option.originalStringValues()) {
            // An empty value is usually an unset shell variable, and the default is not what was meant.
            if (value.startsWith("--") || (value.isBlank() && !MAY_BE_EMPTY.contains(name))) {
                throw new ConfigException(UsageErrors.missingValue(option));
            }
            if (!FREE_TEXT.contains(name)) {
                UserText.refuseCredentials(name, value);
            }
        }
    }

    private static void refuseStray(PositionalParamSpec files, List<String> arguments) {
        for (String file : files.auxiliaryTypes()[0] == Path.class ? files.originalStringValues() : List.<String>of()) {
            if (!file.matches("-|[^:=]*\\.json") && !Files.exists(Path.of(file))) {
                throw new ConfigException(UsageErrors.place(file, arguments)
                        + " names a file that does not exist, or has no option in front of it.");
            }
        }
    }

    private void exclude(String option, String other) {
        if (given.hasMatchedOption(option) && given.hasMatchedOption(other)) {
            throw new ConfigException(option + " does not go with " + other + ".");
        }
    }

    private void require(String option, String... anyOf) {
        if (given.hasMatchedOption(option) && Stream.of(anyOf).noneMatch(given::hasMatchedOption)) {
            throw new ConfigException(option + " does nothing without " + String.join(" or ", anyOf) + ".");
        }
    }
}
