// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.Console;
import io.couchflow.couchdb.CouchDbSettings;
import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.tables.TableSettings;
import io.couchflow.testkit.CouchDb;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** A password is not shown, wherever on the command line it lands. Every address is the test's own server. */
class EchoIT {
    private final String url = CouchDb.shared().url();
    private final String login = url.replace("http://", "nobody:hunter2@");
    private final PrintStream realErr = System.err;
    private final ByteArrayOutputStream librariesErr = new ByteArrayOutputStream();
    private final List<String> echoes = new ArrayList<>();

    @TempDir
    private Path folder;

    @BeforeEach
    void listenToLibraries() {
        System.setErr(new PrintStream(librariesErr, true, UTF_8));
    }

    @AfterEach
    void nothingWasShown() {
        System.setErr(realErr);
        assertThat(librariesErr.toString(UTF_8)).doesNotContainIgnoringCase("hunter2");
        assertThat(echoes).isEmpty();
    }

    private void run(String command, String... arguments) {
        Run run = Run.with(
                Map.of("COUCH_URL", url, "CONNECT_URL", url, "COUCH_DATABASE", "missing"),
                Stream.concat(Stream.of(command).filter(name -> !name.isEmpty()), Stream.of(arguments))
                        .toArray(String[]::new));
        if (run.toString().contains("unter2")) {
            echoes.add(command + " " + List.of(arguments) + ": " + run);
        }
    }

    private static Map<String, CommandLine> commands() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        CommandLine parser = Main.parser(new Console(nowhere, nowhere, Map.of()), any -> true);
        Map<String, CommandLine> commands = new TreeMap<>(parser.getSubcommands());
        commands.put("", parser);
        return commands;
    }

    @Test
    void outsideAnyOption() throws IOException {
        Path file = Files.writeString(folder.resolve("arguments"), "--hunter2");
        for (String command : commands().keySet()) {
            for (String stray : List.of(
                    "hunter2",
                    "--hunter2",
                    "-hunter2",
                    "-phunter2",
                    "--password=hunter2",
                    "--passwordhunter2",
                    "--url " + login,
                    "couchdb.password=hunter2",
                    "http://" + login,
                    login,
                    "@hunter2",
                    "@" + file)) {
                run(command, stray);
                run(command, "--", stray);
            }
        }
    }

    @Test
    void inAnyOption() {
        commands().forEach((command, parser) -> {
            for (OptionSpec option : parser.getCommandSpec().options()) {
                run(command, option.longestName() + "=" + login);
                run(command, option.longestName(), "http://" + login + "/\"");
                run(command, option.longestName(), "host=a password=hunter2");
                run(command, option.longestName(), "--hunter2");
                if (option.type().isPrimitive() || option.paramLabel().matches("TIME|TYPE|JSON")) {
                    run(command, option.longestName() + "=hunter2");
                }
            }
        });
    }

    @Test
    void inAnAddressThatIsNotEscaped() {
        String server = url.replace("http://", "");
        for (String rest :
                List.of("/hunter2@" + server, "#hunter2@" + server, "?hunter2@" + server, "?password=hunter2")) {
            run("", "--url", url + rest);
            run("status", "--connect", url + rest);
            run("schema", "--output", url + rest);
        }
    }

    /** In a process of its own, since the parser holds on to the first standard error that it sees. */
    @Test
    void withAnUnbalancedQuote() throws IOException {
        List<String> arguments = List.of("--url", url, "--db", "missing", "--set", "couchdb.password=hunter2\"right");
        try (Launched run = Launched.start(List.of(), folder, arguments)) {
            run.process().onExit().join();
            assertThat(run.log()).contains("A password needs").doesNotContain("hunter2");
        }
    }

    @Test
    void inAnySetting() {
        run("", "--set", "couchdb.password=left", "hunter2");
        run("", "--set", "couchdb.password:hunter2==");
        run("", "--set", "hunter2==");
        run("", "--set", "catalog.hunter2=a", "--set", "catalog.hunter2=b");
        run("", "--set", "couchdb.password=hunter2", "--set", "couchdb.password=hunter22");
        TableSettings.defineColumns(CouchDbSettings.definition()).configKeys().forEach((name, key) -> {
            if (name.equals(CouchDbConnectionSettings.IAM_API_KEY)) {
                return; // It would be sent to IBM.
            }
            run("", "--set", name + "=" + (name.endsWith("url") ? url + "/" : 1) + ",couchdb.password=hunter2");
            run("", "--set", name + "=http://" + login + "/\"");
            if (key.type == ConfigDef.Type.INT
                    || key.type == ConfigDef.Type.BOOLEAN
                    || name.matches(".*(timeout|interval|auth)")) {
                run("", "--set", name + "=hunter2");
            }
        });
    }
}
