// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.settings.Spelling;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Says why the arguments cannot be parsed. The parser's own messages quote them, and any may be a password. */
final class UsageErrors {
    private static final Set<String> LOGIN_OPTIONS = Set.of("--user", "--username", "--password");

    private UsageErrors() {}

    static String explain(ParameterException e, List<String> arguments, Set<String> commands) {
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String first = unmatched.getUnmatched().get(0);
            String place = place(first, arguments);
            return first.startsWith("-")
                    ? unknownOption(
                            first, place, e.getCommandLine().getCommandSpec().options())
                    : stray(first, place, commands);
        }
        if (e instanceof MissingParameterException missing) {
            ArgSpec first = missing.getMissing().get(0);
            return first instanceof OptionSpec option ? missingValue(option) : first.paramLabel() + " is missing.";
        }
        String subject = e.getArgSpec() instanceof OptionSpec option ? option.longestName() : "an argument";
        Class<?> type = e.getArgSpec() == null ? Object.class : e.getArgSpec().type();
        String reason = e.getCause() instanceof ConfigException ours
                ? " " + ours.getMessage()
                : type == int.class || type == Integer.class
                        ? " It takes a whole number."
                        : type == boolean.class ? " It takes true or false." : "";
        return "Invalid value for " + subject + "." + reason;
    }

    static String missingValue(OptionSpec option) {
        return "Expected parameter for option " + option.longestName() + ".";
    }

    /** Names an argument by its place. Of a cluster such as {@code -rx}, the parser reports only the unknown rest. */
    static String place(String argument, List<String> arguments) {
        int index = arguments.lastIndexOf(argument);
        return index < 0 ? "An argument" : "Argument " + (index + 1);
    }

    private static String unknownOption(String argument, String place, List<OptionSpec> options) {
        String name = argument.replaceFirst("(?s)[=\\s].*", "").toLowerCase(Locale.ROOT);
        if (LOGIN_OPTIONS.contains(name)) {
            return "Unknown option " + name + ". A login goes in the address, as name:password@.";
        }
        List<String> known = options.stream()
                .filter(option -> !option.hidden())
                .map(OptionSpec::longestName)
                .toList();
        return place + " is an unknown option." + suggestion(name, known);
    }

    private static String stray(String argument, String place, Set<String> commands) {
        if (commands.contains(argument)) {
            return "The command " + argument + " must be the first argument.";
        }
        return place
                + (argument.contains("://") ? " is a server's address, with" : " is no command, and has")
                + " no option in front of it."
                + (argument.startsWith("@")
                        ? " Arguments are not read from files. See --config."
                        : suggestion(argument, commands));
    }

    private static String suggestion(String given, Collection<String> known) {
        return Spelling.isMisspelt(given, known) ? Spelling.nearest(known, given) : "";
    }
}
