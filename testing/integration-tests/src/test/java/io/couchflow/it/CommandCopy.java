// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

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
        repairing = move == Move.IS_REPAIRED;
        List<String> line = new ArrayList<>(List.of(command.toString()));
        line.addAll(repairing ? List.of("verify", "--repair") : List.of());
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

    /** Also resumes the copy once its repair is done. */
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
