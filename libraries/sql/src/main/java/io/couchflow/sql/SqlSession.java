// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.retry.RetryPolicy;
import io.couchflow.sql.SqlDatabase.ErrorKind;
import io.couchflow.tables.catalog.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Statements whose failures are {@link TargetException}s. Each is a transaction, unless it is called from inside one. */
public final class SqlSession implements AutoCloseable {
    /** Uses the connection, and does not keep it. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    /** Reads the row at which a result stands. */
    public interface RowHandler {
        void handle(ResultSet row) throws SQLException;
    }

    private static final int ROWS_PER_FETCH = 2000;

    /** How long a command that has no loop of retries around it keeps trying to change a table that is in use. */
    private static final Duration ALTER_TIMEOUT = Duration.ofMinutes(2);
    /** The wait between attempts is 1 to 2 s, in which the readers that queued behind the last one can run. */
    private static final long ALTER_BACKOFF_MS = 2000;

    private final SqlDatabase database;
    private final ReconnectingConnection runner;
    private final Duration alterTimeout;

    public SqlSession(SqlDatabase database) {
        this(database, database::connect, ALTER_TIMEOUT, Duration.ZERO);
    }

    /** Makes no file, and changes none of a database's settings. */
    public static SqlSession toRead(SqlDatabase database) {
        return new SqlSession(database, database::connectToRead, ALTER_TIMEOUT, Duration.ZERO);
    }

    /** For a copy, which reports a wait for a lock or a silent server as an outage, and retries by itself. */
    public static SqlSession toCopy(SqlDatabase database) {
        return new SqlSession(database, database::connect, Duration.ofSeconds(10), Duration.ofMinutes(10));
    }

    private SqlSession(
            SqlDatabase database,
            ReconnectingConnection.Opener opener,
            Duration alterTimeout,
            Duration networkTimeout) {
        this.database = database;
        this.alterTimeout = alterTimeout;
        try {
            this.runner = new ReconnectingConnection(database, opener, networkTimeout);
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    public SqlDatabase database() {
        return database;
    }

    /** From now on, each transaction that writes begins with this check. */
    void fence(Consumer<TransactionKind> check) {
        runner.fence(check);
    }

    @CanIgnoreReturnValue
    public <T> T read(Work<T> work) {
        return run(TransactionKind.READ, work);
    }

    @CanIgnoreReturnValue
    public <T> T write(Work<T> work) {
        return run(TransactionKind.WRITE, work);
    }

    /** Writes in one transaction. */
    public void write(Runnable statements) {
        write(asWork(statements));
    }

    /** The same, but on a duplicate key it writes nothing and returns false. Not for use inside a transaction. */
    public boolean writeUnlessDuplicate(Runnable statements) {
        try {
            return runner.run(TransactionKind.WRITE, asWork(statements));
        } catch (SQLException e) {
            if (database.classify(e) == ErrorKind.DUPLICATE_KEY) {
                return false;
            }
            throw database.failure(e);
        }
    }

    /** For a change of schema. The work is run again if readers hold the lock that it needs. */
    @CanIgnoreReturnValue
    public <T> T alter(Work<T> work) {
        return alter(work, "Give the role that right, or run this as the tables' owner");
    }

    /** Makes or changes one table, in one transaction where the database allows that. */
    public void alter(String table, List<String> statements) {
        if (!statements.isEmpty()) {
            alter(
                    asWork(() -> {
                        database.prepareToAlter(this, table);
                        statements.forEach(this::update);
                    }),
                    "Give the role that right, or have the owner run: " + String.join("; ", statements));
        }
    }

    @CanIgnoreReturnValue
    private <T> T alter(Work<T> work, String remedyIfDenied) {
        RetryPolicy retry = new RetryPolicy(alterTimeout, warning -> {})
                .withDelaysMs(ALTER_BACKOFF_MS, ALTER_BACKOFF_MS)
                .timedFromNow();
        while (true) {
            try {
                return runner.run(TransactionKind.ALTER, work);
            } catch (SQLException e) {
                if (database.classify(e) != ErrorKind.LOCK_TIMEOUT) {
                    throw database.classify(e) == ErrorKind.DENIED
                            ? new TargetException(
                                    Reason.TARGET, database.failure(e).getMessage() + " " + remedyIfDenied + ".")
                            : database.failure(e);
                }
                TargetException inUse = database.failure(
                        Reason.OUTAGE, "a table or view must change, and another transaction keeps it in use");
                pause(Duration.ofMillis(retry.delayAfter(inUse, true)));
            }
        }
    }

    /** Closing a run interrupts the thread that waits. */
    public void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw database.failure(Reason.OUTAGE, "the wait for a lock was interrupted");
        }
    }

    private <T> T run(TransactionKind kind, Work<T> work) {
        try {
            return runner.run(kind, work);
        } catch (SQLException e) {
            throw database.failure(e);
        }
    }

    private static Work<Boolean> asWork(Runnable statements) {
        return connection -> {
            statements.run();
            return true;
        };
    }

    /** Returns the number of rows changed. */
    @CanIgnoreReturnValue
    public int update(String sql, Object... values) {
        return write(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                return bind(statement, values).executeUpdate();
            }
        });
    }

    /** Returns each row's columns as text, which is empty for NULL. */
    public List<List<String>> query(String sql, Object... values) {
        return read(connection -> query(connection, sql, values));
    }

    /** The same, for a caller that is in a transaction and handles the failure itself. */
    public static List<List<String>> query(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet result = bind(statement, values).executeQuery()) {
            int columns = result.getMetaData().getColumnCount();
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>(columns);
                for (int i = 1; i <= columns; i++) {
                    row.add(Strings.nullToEmpty(result.getString(i)));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    /** The first column of a query, in its order. */
    public Set<String> values(String sql, Object... values) {
        return query(sql, values).stream().map(row -> row.get(0)).collect(toCollection(LinkedHashSet::new));
    }

    /** Gives the rows of a query one by one, without holding them. */
    public void stream(String sql, List<String> values, RowHandler handler) {
        // PostgreSQL's driver holds a whole result in memory unless it is read in a transaction.
        read(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setFetchSize(ROWS_PER_FETCH);
                try (ResultSet row = bind(statement, values.toArray()).executeQuery()) {
                    while (row.next()) {
                        handler.handle(row);
                    }
                    return true;
                }
            }
        });
    }

    /** Runs a statement just as it is written, in the caller's transaction. */
    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Whether a query gives a row. */
    public boolean exists(String sql, Object... values) {
        return !query(sql, values).isEmpty();
    }

    /** The names of a table's columns. There are none if it does not exist. */
    public Set<String> columnsOf(String table) {
        return values(database.syntax().columnsQuery(), table);
    }

    /** Those of a table's columns that have the database's JSON type. They keep it until the transaction ends. */
    public Set<String> nativeJson(String table, List<String> columns) {
        if (columns.isEmpty() || database.jsonType().equals(database.type(Kind.JSON))) {
            return Set.of();
        }
        String sql = "SELECT " + String.join(", ", Lists.transform(columns, database::quote)) + " FROM "
                + database.quote(table) + " LIMIT 0";
        return read(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql);
                    ResultSet result = statement.executeQuery()) {
                Set<String> found = new HashSet<>();
                for (int i = 0; i < columns.size(); i++) {
                    if (result.getMetaData().getColumnTypeName(i + 1).matches("(?i)jsonb?")) {
                        found.add(columns.get(i));
                    }
                }
                return found;
            }
        });
    }

    /** The names of a table's indexes that begin with this column. */
    public Set<String> indexesOn(String table, String column) {
        return read(connection -> {
            try (ResultSet index = connection
                    .getMetaData()
                    .getIndexInfo(connection.getCatalog(), connection.getSchema(), table, false, true)) {
                Set<String> names = new HashSet<>();
                while (index.next()) {
                    if (index.getInt("ORDINAL_POSITION") == 1 && column.equals(index.getString("COLUMN_NAME"))) {
                        names.add(index.getString("INDEX_NAME"));
                    }
                }
                return names;
            }
        });
    }

    /** Makes one of Couchflow's own tables if it is missing. Even IF NOT EXISTS needs the right to create. */
    public void ensureTable(String name, String columns) {
        try {
            if (!database.hasOwnTable(this, name)) {
                alter(
                        name,
                        List.of("CREATE TABLE " + name + " (" + columns + ")"
                                + database.syntax().tableOptions()));
            }
        } catch (TargetException maybeRaced) {
            if (!database.hasOwnTable(this, name)) {
                throw maybeRaced;
            }
        }
    }

    /** {@code (?, ?, ?)} */
    public static String placeholders(int count) {
        return "(?" + ", ?".repeat(count - 1) + ")";
    }

    /** {@code (?, ?), (?, ?)} */
    public static String placeholders(int rows, int columns) {
        return String.join(", ", Collections.nCopies(rows, placeholders(columns)));
    }

    public static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    @Override
    public void close() {
        runner.close();
    }
}
