// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.tables.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteException;

/** The output file. Its failures become messages that name it. */
final class SqliteFile implements AutoCloseable {
    private static final int CACHE_KIB = 48 * 1024;
    private static final int BUSY_TIMEOUT_MS = 60_000;

    interface Work<T> {
        T run() throws SQLException;
    }

    private final Path path;
    private final Connection connection;

    SqliteFile(Path path) {
        this.path = path;
        Path folder = path.toAbsolutePath().getParent();
        if (Files.isDirectory(path) || folder == null || !Files.isDirectory(folder)) {
            throw failure(Files.isDirectory(path) ? "it is a folder" : "its folder does not exist");
        }
        SQLiteConfig config = new SQLiteConfig();
        // Readers and the writer do not wait for each other. A power cut can undo whole transactions, checkpoint and
        // all.
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(BUSY_TIMEOUT_MS);
        config.setCacheSize(-CACHE_KIB);
        config.setGetGeneratedKeys(false);
        try {
            // As a URI, so that a question mark in the name is not read as the start of options.
            connection = config.createConnection("jdbc:sqlite:" + path.toUri());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    /** After a failure the transaction stays open, and {@link #close} rolls it back. */
    @CanIgnoreReturnValue
    <T> T inTransaction(Work<T> work) {
        try {
            connection.setAutoCommit(false);
            T result = work.run();
            connection.setAutoCommit(true);
            return result;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    PreparedStatement prepare(String sql) throws SQLException {
        return connection.prepareStatement(sql);
    }

    /** Returns the number of rows changed. */
    @CanIgnoreReturnValue
    int update(String sql, Object... values) {
        try (PreparedStatement statement = prepare(sql)) {
            return bind(statement, values).executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Returns each row's columns as text. */
    List<List<String>> query(String sql, Object... values) {
        try (PreparedStatement statement = prepare(sql);
                ResultSet result = bind(statement, values).executeQuery()) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    CommandException failure(String cause) {
        return new CommandException("Cannot write " + Json.quote(path.toString()) + ": " + cause + ".");
    }

    private CommandException failure(SQLException e) {
        int code = e instanceof SQLiteException ? e.getErrorCode() : 0;
        return failure(
                switch (code) {
                    case 5, 6 -> "another program keeps it locked";
                    case 3, 8, 14 -> "there is no permission to write it or its folder";
                    case 13 -> "the disk is full";
                    case 26 -> "it is not a SQLite database";
                    default -> String.valueOf(e.getMessage());
                });
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
