// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.config;

import io.couchflow.cli.options.FlagNames;
import io.couchflow.copy.GivenSettings;
import io.couchflow.copy.SqliteFileName;
import io.couchflow.copy.UserFile;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Turns the file of {@code --config} into the arguments that it stands for. Its keys are the parser's own options. */
public final class ConfigFile {
    private static final String SET = "--set";
    private static final Set<String> NO_KEYS = Set.of("--config", SET, "--help", "--version");

    /** The options that the parser holds apart, though they are another's spelling. */
    private static final Map<String, String> SPELLINGS =
            Map.of("-db", "--database", "--database-type", "--databaseType", "--no-verbose", "--verbose");

    private final ParseResult given;
    private final CommandSpec command;
    private final UserFile file;
    private final Path folder;
    private final References references;

    /** The command line has been parsed without the file. */
    public ConfigFile(Path path, ParseResult given, Map<String, String> environment) {
        this.given = given;
        this.command = given.commandSpec();
        this.file = UserFile.read(path);
        this.folder = Files.isRegularFile(path) ? path.resolveSibling("") : Path.of("");
        this.references =
                new References(environment, folder, Set.of("config", "deploy").contains(command.name()));
    }

    /** Leaves out what the command line gives itself, and those of the copy's keys that a subcommand has no use for. */
    public List<String> arguments() {
        Set<String> overridden = onCommandLine();
        Map<String, PropertyLine> seen = new HashMap<>();
        List<String> arguments = new ArrayList<>();
        for (PropertyLine line : PropertyLine.readAll(file)) {
            String key = line.key().toLowerCase(Locale.ROOT);
            OptionSpec option = option(command, key);
            OptionSpec ofCopy = option(command.root(), key);
            OptionSpec known = ofCopy != null ? ofCopy : option;
            if (known == null && !GivenSettings.isKnown(key)) {
                throw line.refusal(unknown(key));
            }
            String subject = known != null ? subjectOf(known) : subjectOf(key);
            PropertyLine earlier = seen.putIfAbsent(subject, line);
            if (earlier != null
                    && !(earlier.value().equals(line.value()) && earlier.key().equalsIgnoreCase(key))) {
                throw line.refusal(Json.quote(key) + " is set already, in " + earlier.place()
                        + ". Keep one line, with commas between the items of a list.");
            }
            if (subject.equals("--reset") && !line.value().equalsIgnoreCase("false")) {
                throw line.refusal("reset would drop the tables at every start. Give --reset on the command line.");
            }
            if (earlier != null || overridden.contains(subject)) {
                continue;
            }
            if (option != null && !isOnlyTolerated(option, ofCopy)) {
                argument(option, line).ifPresent(arguments::add);
            } else if (known == null && command.findOption(SET) != null) {
                String value = references.resolve(line);
                arguments.add(SET + "=" + key + "=" + (key.endsWith(".file") ? path(line, value) : value));
            }
        }
        return arguments;
    }

    /** A subcommand hides those of the copy's options that it takes only so that a copy's command line works. */
    private static boolean isOnlyTolerated(OptionSpec option, @Nullable OptionSpec ofCopy) {
        return option.hidden() && ofCopy != null && !ofCopy.hidden();
    }

    private Optional<String> argument(OptionSpec option, PropertyLine line) {
        String name = option.longestName();
        String value = references.resolve(line);
        if (option.typeInfo().isBoolean() && !value.matches("(?i)true|false")) {
            throw line.refusal(line.key() + " takes true or false.");
        }
        if (option.arity().max() == 0) {
            return Optional.of(name).filter(flag -> Boolean.parseBoolean(value));
        }
        boolean sqlite = name.equals("--output") && !value.contains(":");
        if (sqlite && !Files.exists(folder.resolve(value))) {
            // With a folder in front, a mistake such as "postgres" would pass for a file's name.
            Path unused = SqliteFileName.parse(value);
        }
        return Optional.of(name + "=" + (sqlite || option.type() == Path.class ? path(line, value) : value));
    }

    /** A path begins at the file's folder, so that it means the same wherever the command is run. A worker's stays. */
    private String path(PropertyLine line, String value) {
        if (value.startsWith("~")) {
            throw line.refusal("Only a shell knows ~. Write ${env:HOME}, or the whole path.");
        }
        boolean onWorkers = references.forWorkers() && line.key().matches("(?i)output|.*\\.file");
        return value.isEmpty() || value.contains(":") || onWorkers
                ? value
                : folder.resolve(value).toString();
    }

    private Set<String> onCommandLine() {
        Set<String> subjects = new HashSet<>();
        given.matchedOptionsSet().forEach(option -> subjects.add(subjectOf(option)));
        for (String assignment : given.matchedOptionValue(SET, List.<String>of())) {
            subjects.add(
                    subjectOf(assignment.replaceFirst("(?s)=.*", "").strip().toLowerCase(Locale.ROOT)));
        }
        return subjects;
    }

    /** One name for all the spellings of an option, and for the setting that it stands for. */
    private static String subjectOf(OptionSpec option) {
        return SPELLINGS.getOrDefault(option.longestName(), option.longestName());
    }

    private String subjectOf(String setting) {
        return Optional.ofNullable(
                        command.root().findOption(FlagNames.find(setting).orElse("--" + setting)))
                .map(ConfigFile::subjectOf)
                .orElse(setting);
    }

    private static @Nullable OptionSpec option(CommandSpec command, String key) {
        OptionSpec option = command.optionsMap().get("--" + key);
        return option == null || NO_KEYS.contains(option.longestName()) ? null : option;
    }

    /** What stands in the place of a key may be a secret, so it is shown only if it is close to a real one. */
    private String unknown(String key) {
        Stream<String> options = Stream.of(command, command.root())
                .flatMap(spec -> spec.options().stream())
                .filter(option -> !option.hidden() && !NO_KEYS.contains(option.longestName()))
                .flatMap(option -> Stream.of(option.names()))
                .filter(name -> name.startsWith("--"))
                .map(name -> name.substring(2));
        List<String> keys =
                Stream.concat(options, GivenSettings.allNames().stream()).toList();
        return "There is no key " + (Spelling.isMisspelt(key, keys) ? Json.quote(key) : "of that name") + "."
                + Spelling.nearest(keys, key);
    }
}
