// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.Passwords;
import io.couchflow.testkit.RecordedCopy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The command in a process of its own, copying into SQLite with a split. */
final class CommandCopy implements RunningCopy {
    private final String name;
    private final Path command;
    private final Path folder;
    private final List<String> options;
    private final Function<Oracle, Map<String, JsonNode>> expected;
    private int files;
    private Process process;
    private boolean repairing;

    CommandCopy(
            String name,
            Path command,
            Path folder,
            List<String> options,
            Function<Oracle, Map<String, JsonNode>> expected) {
        this.name = name;
        this.command = command;
        this.folder = folder;
        this.options = options;
        this.expected = expected;
    }

    @Override
    public void stop() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            Passwords.checkAbsent("What the command printed", log());
        }
    }

    @Override
    public void start(Move move) {
        if (move == Move.STARTS_FRESH) {
            files++;
        }
        int earlier = reloadsBegun();
        launch(
                move == Move.IS_REPAIRED
                        ? List.of("verify", "--repair")
                        : move == Move.IS_RELOADED ? List.of("reload", "--rewrite") : List.of());
        if (move == Move.IS_RELOADED) {
            await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> !process.isAlive() || reloadsBegun() > earlier);
            stop();
            launch(List.of("reload"));
        }
    }

    private int reloadsBegun() {
        return Files.exists(logFile()) ? log().split("Reloading ", -1).length - 1 : 0;
    }

    private void launch(List<String> subcommand) {
        repairing = !subcommand.isEmpty();
        List<String> line = new ArrayList<>(List.of(command.toString()));
        line.addAll(subcommand);
        line.addAll(options);
        line.addAll(List.of("--split=type", "--output=" + file()));
        try {
            process = new ProcessBuilder(line)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(logFile().toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Also resumes the copy once its repair or reload is done. */
    @Override
    public void check() {
        if (process.isAlive()) {
            return;
        }
        if (!repairing || process.exitValue() != 0) {
            String log = log();
            throw new AssertionError(this + (repairing ? "'s repair" : "") + " ended with exit code "
                    + process.exitValue() + ":\n" + log.substring(Math.max(0, log.length() - 2_000)));
        }
        start(Move.RESUMES);
    }

    @Override
    public boolean hasProbe(String id) {
        try (Connection connection = connect();
                var query = connection.prepareStatement("SELECT 1 FROM shop_probe WHERE id = ?")) {
            query.setString(1, id);
            return query.executeQuery().next();
        } catch (SQLException notYet) {
            return false;
        }
    }

    @Override
    public List<String> differences(Oracle oracle) {
        try (Connection connection = connect()) {
            return RecordedCopy.of(connection).differences(expected.apply(oracle), "type");
        } catch (SQLException e) {
            return List.of(e.toString());
        }
    }

    @Override
    public String toString() {
        return "The " + name + " copy";
    }

    private Connection connect() throws SQLException {
        if (repairing) {
            throw new SQLException("The repair is still running");
        }
        return DriverManager.getConnection("jdbc:sqlite:file:" + file() + "?mode=ro");
    }

    private Path file() {
        return folder.resolve(name + files + ".sqlite");
    }

    private Path logFile() {
        return folder.resolve(name + ".log");
    }

    private String log() {
        try {
            return Files.readString(logFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
