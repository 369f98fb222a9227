// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import io.couchflow.sql.SqlDatabase.ErrorKind;
import io.couchflow.sql.SqlSession.Work;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Runs transactions one at a time, on a connection that it replaces when the server has closed it.
 *
 * <p>No transaction relies on what an earlier one left in the server's session, so a pooler may give each to another.
 */
final class ReconnectingConnection implements AutoCloseable {
    /** Opens a connection. */
    interface Opener {
        Connection open() throws SQLException;
    }

    /** Carries a failure through callers that are inside the transaction, to where that began. */
    private static final class Nested extends RuntimeException {
        final SQLException failure;

        Nested(SQLException failure) {
            this.failure = failure;
        }
    }

    /** A firewall that has forgotten an idle connection does not answer at all. */
    private static final Duration BEGIN_TIMEOUT = Duration.ofSeconds(30);

    private final SqlDatabase database;
    private final Opener opener;
    private final Duration networkTimeout;
    private volatile Connection connection;
    private volatile boolean closed;
    private volatile Consumer<TransactionKind> fence = kind -> {};
    private boolean inTransaction;

    /** Zero is no timeout. */
    ReconnectingConnection(SqlDatabase database, Opener opener, Duration networkTimeout) throws SQLException {
        this.database = database;
        this.opener = opener;
        this.networkTimeout = networkTimeout;
        this.connection = opener.open();
    }

    /** From now on, each transaction that writes begins with this check. */
    void fence(Consumer<TransactionKind> check) {
        fence = check;
    }

    /** Joins the transaction that this thread is in, or else makes one. Only then can it throw a SQLException. */
    synchronized <T> T run(TransactionKind kind, Work<T> work) throws SQLException {
        if (inTransaction) {
            try {
                return work.run(connection);
            } catch (SQLException e) {
                throw new Nested(e);
            }
        }
        boolean usable = false;
        inTransaction = true;
        try {
            begin(kind);
            if (kind.writes()) {
                fence.accept(kind);
            }
            T result = work.run(connection);
            database.end(connection, kind, true);
            usable = true;
            return result;
        } catch (SQLException | Nested e) {
            SQLException failure = e instanceof Nested nested ? nested.failure : (SQLException) e;
            ErrorKind error = database.classify(failure);
            if (error == ErrorKind.LOCK_TIMEOUT || error == ErrorKind.DUPLICATE_KEY) {
                database.end(connection, kind, false);
                usable = true;
            }
            throw failure;
        } finally {
            inTransaction = false;
            if (!usable) {
                // So that nothing can commit half the work.
                discard();
            }
        }
    }

    private void begin(TransactionKind kind) throws SQLException {
        try {
            beginOnce(kind);
        } catch (SQLException endedWhileIdle) {
            discard();
            if (closed) {
                throw endedWhileIdle;
            }
            connection = opener.open();
            if (closed) {
                discard();
            }
            beginOnce(kind);
        }
    }

    private void beginOnce(TransactionKind kind) throws SQLException {
        database.setNetworkTimeout(connection, BEGIN_TIMEOUT);
        database.begin(connection, kind);
        database.setNetworkTimeout(connection, networkTimeout);
    }

    private void discard() {
        try {
            connection.close();
        } catch (SQLException broken) {
            // All that was committed stays so, and the rest is rolled back.
        }
    }

    /** Any thread may call, also during a transaction. */
    @Override
    public void close() {
        closed = true;
        discard();
    }
}
