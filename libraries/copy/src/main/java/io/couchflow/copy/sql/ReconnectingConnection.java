// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.sql.Transactions.Work;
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

    private final SqlDestination destination;
    private final Opener opener;
    private final Duration answerTimeout;
    private volatile Connection connection;
    private volatile boolean closed;
    private volatile Consumer<TransactionKind> fence = access -> {};
    private boolean inTransaction;

    /** Zero is no timeout. */
    ReconnectingConnection(SqlDestination destination, Opener opener, Duration answerTimeout) throws SQLException {
        this.destination = destination;
        this.opener = opener;
        this.answerTimeout = answerTimeout;
        this.connection = opener.open();
    }

    /** From now on, each transaction that writes begins with this check. */
    void fence(Consumer<TransactionKind> check) {
        fence = check;
    }

    /** Joins the transaction that this thread is in, or else makes one. Only then can it throw a SQLException. */
    synchronized <T> T run(TransactionKind access, Work<T> work) throws SQLException {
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
            begin(access);
            if (access.writes()) {
                fence.accept(access);
            }
            T result = work.run(connection);
            destination.end(connection, access, true);
            usable = true;
            return result;
        } catch (SQLException | Nested e) {
            SQLException failure = e instanceof Nested nested ? nested.failure : (SQLException) e;
            if (destination.isLockTimeout(failure) || destination.isDuplicate(failure)) {
                destination.end(connection, access, false);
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

    private void begin(TransactionKind access) throws SQLException {
        try {
            beginOnce(access);
        } catch (SQLException endedWhileIdle) {
            discard();
            if (closed) {
                throw endedWhileIdle;
            }
            connection = opener.open();
            if (closed) {
                discard();
            }
            beginOnce(access);
        }
    }

    private void beginOnce(TransactionKind access) throws SQLException {
        destination.limitSilence(connection, BEGIN_TIMEOUT);
        destination.begin(connection, access);
        destination.limitSilence(connection, answerTimeout);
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
