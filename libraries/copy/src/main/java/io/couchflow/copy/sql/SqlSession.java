// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.sql.Dialect;
import io.couchflow.sql.Transactions;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Statements whose failures are {@link TargetException}s. Each is a transaction, unless it is called from inside one. */
public final class SqlSession implements Transactions, AutoCloseable {
    /** How long a command that has no loop of retries around it keeps trying to change a table that is in use. */
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(2);
    /** The readers that queued behind an attempt have the table to themselves for this long. */
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final SqlDestination destination;
    private final ReconnectingConnection link;
    private final Duration lockPatience;

    public SqlSession(SqlDestination destination) {
        this(destination, destination::connect, LOCK_PATIENCE, Duration.ZERO);
    }

    /** Makes no file, and changes none of a database's settings. */
    static SqlSession toRead(SqlDestination destination) {
        return new SqlSession(destination, destination::connectToRead, LOCK_PATIENCE, Duration.ZERO);
    }

    /** For a run, which must not wait in silence. */
    static SqlSession toCopy(SqlDestination destination) {
        return new SqlSession(destination, destination::connect, Duration.ofSeconds(10), Duration.ofMinutes(10));
    }

    private SqlSession(
            SqlDestination destination,
            ReconnectingConnection.Opener opener,
            Duration lockPatience,
            Duration answerTimeout) {
        this.destination = destination;
        this.lockPatience = lockPatience;
        try {
            this.link = new ReconnectingConnection(destination, opener, answerTimeout);
        } catch (SQLException e) {
            throw destination.failure(e);
        }
    }

    public SqlDestination destination() {
        return destination;
    }

    public Dialect dialect() {
        return destination.dialect();
    }

    /** From now on, each transaction that writes begins with this check. */
    void fence(Consumer<TransactionKind> check) {
        link.fence(check);
    }

    @Override
    @CanIgnoreReturnValue
    public <T> T read(Work<T> work) {
        return run(TransactionKind.READ, work);
    }

    @CanIgnoreReturnValue
    <T> T write(Work<T> work) {
        return run(TransactionKind.WRITE, work);
    }

    /** Writes in one transaction. */
    void write(Runnable statements) {
        write(asWork(statements));
    }

    /** The same, but it says false, and has written nothing, if a key was taken. Not for use inside a transaction. */
    boolean writeUnlessTaken(Runnable statements) {
        try {
            return link.run(TransactionKind.WRITE, asWork(statements));
        } catch (SQLException e) {
            if (destination.isDuplicate(e)) {
                return false;
            }
            throw destination.failure(e);
        }
    }

    @Override
    public <T> T alter(Work<T> work) {
        return alter(work, "Give the role that right, or run this as the tables' owner");
    }

    /** Makes or changes one table, in one transaction where the database allows that. */
    public void alter(String table, List<String> statements) {
        if (!statements.isEmpty()) {
            alter(
                    asWork(() -> {
                        destination.prepareToAlter(this, table);
                        statements.forEach(this::update);
                    }),
                    "Give the role that right, or have the owner run: " + String.join("; ", statements));
        }
    }

    @CanIgnoreReturnValue
    private <T> T alter(Work<T> work, String remedyIfDenied) {
        long deadline = System.nanoTime() + lockPatience.toNanos();
        while (true) {
            try {
                return link.run(TransactionKind.ALTER, work);
            } catch (SQLException e) {
                if (!destination.isLockTimeout(e)) {
                    throw dialect().isDenied(e)
                            ? new TargetException(
                                    Reason.TARGET, destination.failure(e).getMessage() + " " + remedyIfDenied + ".")
                            : destination.failure(e);
                }
                if (System.nanoTime() - deadline > 0) {
                    throw destination.failure(
                            Reason.OUTAGE, "a table or view must change, and another transaction keeps it in use");
                }
            }
            pause(PAUSE);
        }
    }

    /** Closing a run interrupts the thread that waits. */
    void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw destination.failure(Reason.OUTAGE, "the wait for a lock was interrupted");
        }
    }

    private <T> T run(TransactionKind access, Work<T> work) {
        try {
            return link.run(access, work);
        } catch (SQLException e) {
            throw destination.failure(e);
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
    int update(String sql, Object... values) {
        return write(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                return bind(statement, values).executeUpdate();
            }
        });
    }

    /** Returns each row's columns as text, which is empty for NULL. */
    public List<List<String>> query(String sql, Object... values) {
        return read(connection -> {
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
        });
    }

    /** The first column of a query. */
    Set<String> values(String sql, Object... values) {
        return query(sql, values).stream().map(row -> row.get(0)).collect(toSet());
    }

    /** The names of a table's columns. There are none if it does not exist. */
    public Set<String> columnsOf(String table) {
        return values(destination.columnsQuery(), table);
    }

    /** Makes one of Couchflow's own tables if it is missing. Even IF NOT EXISTS needs the right to create. */
    void ensureTable(String name, String columns) {
        try {
            if (!destination.hasOwnTable(this, name)) {
                alter(
                        name,
                        List.of("CREATE TABLE " + name + " (" + columns + ")"
                                + dialect().tableOptions()));
            }
        } catch (TargetException maybeRaced) {
            if (!destination.hasOwnTable(this, name)) {
                throw maybeRaced;
            }
        }
    }

    /** {@code (?, ?, ?)} */
    static String marks(int count) {
        return "(?" + ", ?".repeat(count - 1) + ")";
    }

    public static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    @Override
    public void close() {
        link.close();
    }
}
