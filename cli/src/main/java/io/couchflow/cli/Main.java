// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.couchflow.cli.config.ConfigFile;
import io.couchflow.cli.connect.ConfigCommand;
import io.couchflow.cli.connect.DeployCommand;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.cli.ddl.DdlCommand;
import io.couchflow.cli.options.Arguments;
import io.couchflow.cli.options.FlagNames;
import io.couchflow.cli.reload.ConnectReloadCommand;
import io.couchflow.cli.schema.SchemaCommand;
import io.couchflow.cli.status.StatusCommand;
import io.couchflow.cli.verify.VerifyCommand;
import io.couchflow.cli.views.ViewsCommand;
import io.couchflow.copy.UserText;
import io.couchflow.errors.SettingsException;
import io.couchflow.json.Json;
import io.couchflow.plugin.Release;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/** The {@code couchflow} command. */
public final class Main {
    /** Each is a picocli command that returns its exit code. */
    private static final ImmutableMap<String, Function<Console, Callable<Integer>>> SUBCOMMANDS =
            ImmutableMap.<String, Function<Console, Callable<Integer>>>builder()
                    .put("verify", VerifyCommand::new)
                    .put("schema", SchemaCommand::new)
                    .put("reload", ReloadCommand::new)
                    .put("config", ConfigCommand::new)
                    .put("deploy", DeployCommand::new)
                    .put("status", StatusCommand::new)
                    .put("ddl", DdlCommand::new)
                    .put("views", ViewsCommand::new)
                    .put("completion", CompletionCommand::new)
                    .buildOrThrow();

    private Main() {}

    public static void main(String[] args) {
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        Thread.setDefaultUncaughtExceptionHandler((thread, bug) -> BugReport.print(bug, err));
        System.exit(run(new Console(new PrintWriter(System.out, true, UTF_8), err, System.getenv()), args));
    }

    /** Returns the exit code. */
    public static int run(Console console, String... args) {
        String name = args.length > 0 && SUBCOMMANDS.containsKey(args[0]) ? args[0] : "";
        try {
            return execute(console, name, args);
        } catch (CommandLine.ParameterException e) {
            String mistake = UsageErrors.explain(e, List.of(args), SUBCOMMANDS.keySet());
            return fail(console, ExitCode.USAGE, mistake + " See " + ("couchflow " + name).strip() + " --help.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return fail(console, ExitCode.FAILED, "Interrupted.");
        } catch (RuntimeException e) {
            if (console.isDebugging()) {
                // Without the causes, whose messages come from libraries and may quote a secret.
                Stream.of(e.getStackTrace()).forEach(frame -> console.err().println("debug: at " + frame));
            }
            int code = ExitCode.of(e).orElseThrow(() -> e);
            String message = FlagNames.withHint(String.valueOf(e.getMessage()));
            if (name.isEmpty() && code != ExitCode.USAGE && !console.isTerminal()) {
                // The last line of the copy's log.
                console.log(Console.Level.ERROR, "couchflow: " + message);
                return code;
            }
            return fail(console, code, message);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static int execute(Console console, String name, String... args) throws Exception {
        requireWhole(console, List.of(args));
        // Its warnings quote the arguments.
        CommandLine.tracer().setLevel(CommandLine.TraceLevel.OFF);
        CommandLine command = parse(console, name, List.of(args));
        if (command.isUsageHelpRequested()) {
            (name.isEmpty() ? parser(console, any -> true) : command).usage(console.out());
        } else if (command.isVersionHelpRequested()) {
            console.out().println("couchflow " + Release.VERSION);
        } else {
            command = withConfigFile(console, name, command, List.of(args));
            new GivenOptions(command.getParseResult()).checkTogether();
            return command.<Callable<Integer>>getCommand().call();
        }
        return ExitCode.OK;
    }

    /** Returns the command that is called. */
    private static CommandLine parse(Console console, String name, List<String> arguments) {
        // Reading a subcommand's annotations takes time, so only the one that is called is read.
        boolean onConnect = name.equals("reload")
                && arguments.stream().anyMatch(argument -> argument.matches("(?is)--connect(=.*)?"));
        List<CommandLine> called = (onConnect
                        ? parser(console, Map.of(name, ConnectReloadCommand::new))
                        : parser(console, name::equals))
                .parseArgs(arguments.toArray(String[]::new))
                .asCommandLineList();
        return called.get(called.size() - 1);
    }

    /** Checks the command line by itself first, so that a mistake that is found later is known to be the file's. */
    private static CommandLine withConfigFile(
            Console console, String name, CommandLine command, List<String> arguments) {
        ParseResult given = command.getParseResult();
        new GivenOptions(given).checkEach(arguments);
        if (!given.hasMatchedOption("--config")) {
            return command;
        }
        Path file = given.matchedOption("--config").getValue();
        List<String> all = new ArrayList<>(arguments);
        all.addAll(name.isEmpty() ? 0 : 1, new ConfigFile(file, given, console.environment()).arguments());
        try {
            CommandLine whole = parse(console, name, all);
            new GivenOptions(whole.getParseResult()).checkEach(all);
            return whole;
        } catch (CommandLine.ParameterException e) {
            throw new ConfigException(Json.quote(file.toString()) + ": " + UsageErrors.explain(e, all, Set.of()));
        } catch (ConfigException | SettingsException e) {
            throw new ConfigException(Json.quote(file.toString()) + ": " + e.getMessage());
        }
    }

    static CommandLine parser(Console console, Predicate<String> wanted) {
        return parser(console, Maps.filterKeys(SUBCOMMANDS, wanted::test));
    }

    private static CommandLine parser(Console console, Map<String, Function<Console, Callable<Integer>>> subcommands) {
        CommandLine parser = new CommandLine(new CopyCommand(console));
        subcommands.forEach((name, command) -> parser.addSubcommand(name, command.apply(console)));
        return parser.setExpandAtFiles(false)
                .setTrimQuotes(false)
                .setOptionsCaseInsensitive(true)
                .registerConverter(Path.class, Arguments::file)
                .registerConverter(Duration.class, Arguments::duration)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpWidth(110);
    }

    private static int fail(Console console, int code, String message) {
        console.error(message);
        return code;
    }

    /** Windows hands Java only the characters of its code page, so the launcher passes the arguments as a variable too. */
    private static void requireWhole(Console console, List<String> arguments) {
        arguments.forEach(argument -> UserText.requireWhole(UsageErrors.place(argument, arguments), argument));
        String typed = console.variable("COUCHFLOW_ARGUMENTS");
        String received = String.join(" ", arguments);
        if (typed.codePoints().anyMatch(character -> character > 127 && received.indexOf(character) < 0)) {
            throw new ConfigException("An argument has characters that Windows could not pass to Java. Turn on UTF-8 in"
                    + " its region settings or, in JSON, write them as \\u escapes.");
        }
    }
}
