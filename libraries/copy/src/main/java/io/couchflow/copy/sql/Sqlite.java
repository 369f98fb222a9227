// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.copy.Destination;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.json.Json;
import io.couchflow.sql.Dialect;
import io.couchflow.tables.catalog.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.sqlite.SQLiteConfig;

/** A SQLite file. */
public final class Sqlite extends SqlDestination {
    private static final int CACHE_KIB = 48 * 1024;
    private static final int BUSY_TIMEOUT_MS = 60_000;

    private final Path path;
    private final SqliteEraser eraser = new SqliteEraser(BUSY_TIMEOUT_MS);

    public Sqlite(Path path) {
        this.path = path;
    }

    public Path path() {
        return path;
    }

    @Override
    public Dialect dialect() {
        return Dialect.SQLITE;
    }

    /** As a URI, so that a question mark in the name is not read as the start of options. */
    @Override
    public String jdbcUrl() {
        return "jdbc:sqlite:" + path.toUri();
    }

    @Override
    public Connection connect() throws SQLException {
        Path folder = path.toAbsolutePath().getParent();
        if (Files.isDirectory(path) || folder == null || !Files.isDirectory(folder)) {
            throw failure(Reason.TARGET, Files.isDirectory(path) ? "it is a folder" : "its folder does not exist");
        }
        SQLiteConfig config = new SQLiteConfig();
        // Readers and the writer do not wait for each other. A power cut undoes whole transactions, if any.
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.NORMAL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(BUSY_TIMEOUT_MS);
        config.setCacheSize(-CACHE_KIB);
        config.setGetGeneratedKeys(false);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        return config.createConnection(jdbcUrl());
    }

    /** Not in SQLite's read-only mode, which would leave the files of a write-ahead log behind. */
    @Override
    Connection connectToRead() throws SQLException {
        if (!Files.isRegularFile(path)) {
            throw failure(Reason.TARGET, "there is no such file");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MS);
        return config.createConnection(jdbcUrl());
    }

    @Override
    public TargetException failure(SQLException e) {
        return switch (e.getErrorCode()) {
            case 5, 6 -> failure(Reason.OUTAGE, "another program keeps it locked");
            case 13 -> failure(Reason.OUTAGE, "the disk is full");
            case 10 -> failure(Reason.OUTAGE, "the disk is full or failing");
            case 3, 8, 14 -> failure(Reason.TARGET, "there is no permission to write it or its folder");
            case 26 -> failure(Reason.TARGET, "it is not a SQLite database");
            default -> failure(Reason.TARGET, String.valueOf(e.getMessage()));
        };
    }

    @Override
    String client() {
        return "sqlite3 -header -column " + Destination.forShell(path.toString());
    }

    @Override
    Lease lease(SqlSession session) {
        return new SqliteLease(session, this, eraser);
    }

    /** A read needs no transaction, and the writer's would take the file's one write lock. */
    @Override
    void begin(Connection connection, TransactionKind access) throws SQLException {
        connection.setAutoCommit(!access.writes());
    }

    @Override
    boolean isDuplicate(SQLException e) {
        return e.getErrorCode() == 19;
    }

    @Override
    void write(SqlSession session, Map<Table, RowEdits> edits) {
        eraser.watch(session, edits.keySet(), () -> super.write(session, edits));
    }

    /** Pages that were freed without secure_delete, as by other programs, hold earlier rows of the dropped tables. */
    @Override
    void afterDrop(SqlSession session) {
        eraser.vacuum(session);
    }

    @Override
    String columnsQuery() {
        return "SELECT name, dflt_value FROM pragma_table_info(?)";
    }

    @Override
    public String toString() {
        return Json.quote(path.toString());
    }
}
