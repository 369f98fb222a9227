// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.collect.Lists;
import io.couchflow.copy.CopyPlan;
import io.couchflow.copy.Destination;
import io.couchflow.copy.Target;
import io.couchflow.copy.TargetReader;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.sql.Dialect;
import io.couchflow.sql.Transactions;
import io.couchflow.tables.catalog.Table;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A SQL database, with what the one writer must do differently there. */
public abstract sealed class SqlDestination implements Destination permits Sqlite, SqlServer {
    private static final int IDS_PER_DELETE = 1000;

    public abstract Dialect dialect();

    /** Without a user or a password. */
    public abstract String jdbcUrl();

    /** A new connection, in auto-commit mode. */
    abstract Connection connect() throws SQLException;

    Connection connectToRead() throws SQLException {
        return connect();
    }

    /** Runs a user's own statements, on a connection of their own. */
    public <T> T query(Transactions.Work<T> work) throws SQLException {
        try (ReconnectingConnection link = new ReconnectingConnection(this, this::connect, Duration.ZERO)) {
            return link.run(TransactionKind.USER, work);
        }
    }

    /** Begins a transaction, with all the settings that it needs. Fails if the connection has ended. */
    abstract void begin(Connection connection, TransactionKind access) throws SQLException;

    void end(Connection connection, TransactionKind access, boolean commit) throws SQLException {
        if (!connection.getAutoCommit()) {
            if (commit) {
                connection.commit();
            } else {
                connection.rollback();
            }
            connection.setAutoCommit(true);
        }
    }

    /** How long the server may take to answer. Zero is for ever. */
    void limitSilence(Connection connection, Duration timeout) throws SQLException {}

    boolean isLockTimeout(SQLException e) {
        return false;
    }

    /** Whether a key was taken. */
    abstract boolean isDuplicate(SQLException e);

    /** A failure as a message that names this database. */
    public abstract TargetException failure(SQLException e);

    @Override
    public Target open(CopyPlan plan, Consumer<String> warnings) {
        return open(SqlSession.toCopy(this), plan, true);
    }

    @Override
    public Target openToRepair(CopyPlan plan, Consumer<String> warnings) {
        return open(new SqlSession(this), plan, false);
    }

    private static Target open(SqlSession session, CopyPlan plan, boolean keepsViews) {
        try {
            return new SqlTarget(session, plan, keepsViews);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public TargetReader inspect(boolean stockSink) {
        return new SqlReader(this);
    }

    @Override
    public String commandToTry(String table) {
        return client() + " "
                + Destination.forShell("SELECT * FROM " + dialect().quote(table) + " LIMIT 10");
    }

    /** The database's own client, up to where it takes a statement. */
    abstract String client();

    abstract Lease lease(SqlSession session);

    /** Gives the name and the default of each column of the table, or view, that its one parameter names. */
    abstract String columnsQuery();

    /** Whether one of Couchflow's own tables is where a CREATE would put it. */
    boolean hasOwnTable(SqlSession session, String name) {
        return !session.columnsOf(name).isEmpty();
    }

    /** Comes first in a transaction that makes, changes or drops the table. */
    void prepareToAlter(SqlSession session, String table) {}

    /** Follows a reset. */
    void afterDrop(SqlSession session) {}

    /** Prepares a statement that will run more than once. */
    PreparedStatement prepareForReuse(Connection connection, String sql) throws SQLException {
        return connection.prepareStatement(sql);
    }

    /** Makes a page's edits, inside its transaction. */
    void write(SqlSession session, Map<Table, RowEdits> edits) {
        edits.forEach((table, edit) -> {
            for (List<String> some : Lists.partition(edit.deletes(), IDS_PER_DELETE)) {
                session.update(
                        "DELETE FROM " + dialect().quote(table.name()) + " WHERE id IN "
                                + SqlSession.marks(some.size()),
                        some.toArray());
            }
            new Upsert(session, table).write(edit.puts());
        });
    }

    TargetException failure(Reason reason, String cause) {
        return new TargetException(reason, "Cannot use " + this + ": " + cause.replaceFirst("\\.$", "") + ".");
    }
}
