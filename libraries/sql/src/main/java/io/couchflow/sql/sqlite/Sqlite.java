// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import io.couchflow.errors.MissingDependencyException;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.json.Json;
import io.couchflow.sql.Lease;
import io.couchflow.sql.RowEdits;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.StoredTables;
import io.couchflow.sql.StoredViews;
import io.couchflow.sql.TransactionKind;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** A SQLite file. */
public final class Sqlite extends SqlDatabase {
    private static final int CACHE_KIB = 32 * 1024;
    static final int BUSY_TIMEOUT_MS = 60_000;
    /** Of one length, so that the texts sort as the times do. */
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private static final Syntax SYNTAX = new Syntax(
            /* quote= */ "\"",
            /* keyType= */ "TEXT",
            /* tableOptions= */ "",
            /* addsColumnsTogether= */ false,
            /* sinkKeyIsBinary= */ false,
            // SQLite is quickest with a short statement that it runs again and again.
            /* valuesPerStatement= */ 500,
            "SELECT name, dflt_value FROM pragma_table_info(?)");

    final Path path;
    final SqliteEraser eraser = new SqliteEraser();

    public Sqlite(Path path) {
        super(SYNTAX);
        MissingDependencyException.require("org.sqlite.JDBC", "org.xerial:sqlite-jdbc", "This target");
        this.path = path;
    }

    /** NUMERIC would keep 5 as an integer, so that 5 / 2 is 2, and would round a decimal. */
    @Override
    public String type(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON, DECIMAL, DATE, TIMESTAMP -> "TEXT";
            case BOOLEAN, BIGINT -> "INTEGER";
            case NUMBER -> "REAL";
        };
    }

    @Override
    public String jsonType() {
        return type(Kind.JSON);
    }

    /** A transaction that writes has the whole file locked. */
    @Override
    public String forUpdate() {
        return "";
    }

    @Override
    protected Object toJdbc(Object value) {
        if (value instanceof Instant time) {
            return TIMESTAMP.format(time);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof LocalDate day ? day.toString() : value;
    }

    @Override
    public ViewSql viewSql() {
        return new SqliteViewSql(this);
    }

    @Override
    public StoredViews views(SqlSession session) {
        return new SqliteViews(session);
    }

    @Override
    public StoredTables tables(SqlSession session) {
        return new SqliteTables(session);
    }

    @Override
    public boolean isMissing() {
        return !Files.exists(path);
    }

    @Override
    public SinkConnection sinkConnection() {
        return new SinkConnection("sqlite", "confluent-sqlite-sink", jdbcUrl(), Map.of(), "", "");
    }

    /** As a URI, so that a question mark in the name is not read as the start of options. */
    private String jdbcUrl() {
        return "jdbc:sqlite:" + path.toUri();
    }

    @Override
    protected Connection connect() throws SQLException {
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
        // The driver locks the connection itself.
        config.setOpenMode(SQLiteOpenMode.NOMUTEX);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        return config.createConnection(jdbcUrl());
    }

    /** Not in SQLite's read-only mode, which would leave the files of a write-ahead log behind. */
    @Override
    protected Connection connectToRead() throws SQLException {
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
    public List<String> clientCommand() {
        return List.of("sqlite3", "-header", "-column", path.toString());
    }

    @Override
    public Lease lease(SqlSession session) {
        return new SqliteLease(session, this);
    }

    /** A read needs no transaction, and the writer's would take the file's one write lock. */
    @Override
    protected void begin(Connection connection, TransactionKind kind) throws SQLException {
        connection.setAutoCommit(!kind.writes());
    }

    @Override
    public ErrorKind classify(SQLException e) {
        return e.getErrorCode() == 19 ? ErrorKind.DUPLICATE_KEY : ErrorKind.OTHER;
    }

    @Override
    public void write(SqlSession session, Map<Table, RowEdits> edits) {
        eraser.watch(session, edits.keySet(), () -> super.write(session, edits));
    }

    @Override
    protected void afterEdit(SqlSession session, String table, String where, Object[] values, int changed) {
        if (changed > 0) {
            eraser.noteRemoval();
        }
    }

    /** Pages that were freed without secure_delete, as by other programs, hold earlier rows of the dropped tables. */
    @Override
    public void afterDrop(SqlSession session) {
        eraser.vacuum(session);
    }

    @Override
    public String toString() {
        return Json.quote(path.toString());
    }
}
