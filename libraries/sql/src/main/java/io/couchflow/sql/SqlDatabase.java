// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A SQL database at an address, with all that Couchflow does differently there. No other code asks which database it
 * has. A method has a default only where that is plain JDBC, or what most databases need.
 *
 * <p>The JDBC drivers are optional, so a subclass checks for its own before it uses it.
 *
 * <p>Its {@code toString} names it for a message, without a secret.
 */
public abstract class SqlDatabase {
    /**
     * The answers that are constants.
     *
     * @param quote the mark around an identifier
     * @param keyType the type of an id, in which a text equals only itself
     * @param tableOptions what follows the columns in a CREATE TABLE
     * @param addsColumnsTogether whether one ALTER TABLE can add several columns
     * @param sinkKeyIsBinary whether a stock sink makes a table's id bytes rather than text
     * @param valuesPerStatement the most parameters that one upsert should have
     * @param columnsQuery gives the name and the default of each column of the table that its one parameter names
     */
    public record Syntax(
            String quote,
            String keyType,
            String tableOptions,
            boolean addsColumnsTogether,
            boolean sinkKeyIsBinary,
            int valuesPerStatement,
            String columnsQuery) {}

    /**
     * How a stock JDBC sink reaches the database.
     *
     * @param template the name of the shipped payload
     * @param options the URL's parameters, as the sink's driver names them
     * @param user empty where there is no login
     */
    public record SinkConnection(
            String type, String template, String jdbcUrl, Map<String, String> options, String user, String password) {}

    /**
     * Some ids, for one statement.
     *
     * @param test what follows a column to say that it has one of them
     */
    public record IdList(String test, List<?> parameters) {
        /** A statement's parameters, of which these are the last. */
        Object[] after(Object... first) {
            return Stream.concat(Stream.of(first), parameters.stream()).toArray();
        }
    }

    private static final int IDS_PER_STATEMENT = 1000;

    private final Syntax syntax;

    protected SqlDatabase(Syntax syntax) {
        this.syntax = syntax;
    }

    public Syntax syntax() {
        return syntax;
    }

    public String quote(String identifier) {
        String mark = syntax.quote();
        return mark + identifier.replace(mark, mark + mark) + mark;
    }

    /** JSON is text everywhere, as the stock sinks write it. A timestamp is in UTC. */
    public abstract String type(Kind kind);

    /** The type that holds JSON and lets a query look into it. */
    public abstract String jsonType();

    public String type(Column column) {
        return switch (column.role()) {
            case RAW -> jsonType();
            case DATABASE -> syntax.keyType();
            default -> type(column.kind());
        };
    }

    /** Any {@code idAttributes} go into the definition of the id, and begin with a space. */
    public String createTable(String table, String idAttributes, List<Column> columns) {
        return createTable(table, idAttributes + " PRIMARY KEY", columns, "");
    }

    String createTable(String table, String idAttributes, List<Column> columns, String further) {
        return "CREATE TABLE " + quote(table) + " (" + quote(Column.ID) + " " + syntax.keyType() + " NOT NULL"
                + idAttributes + ", " + quote(Column.REV) + " " + type(Kind.TEXT)
                + columns.stream().map(column -> ", " + definition(column)).collect(joining()) + further + ")"
                + syntax.tableOptions();
    }

    /** One statement where the database allows it: MySQL rebuilds a table at every 64th. */
    public List<String> addColumns(String table, List<Column> columns) {
        return Lists.partition(columns, syntax.addsColumnsTogether() ? Integer.MAX_VALUE : 1).stream()
                .map(some -> some.stream()
                        .map(column -> " ADD COLUMN " + definition(column))
                        .collect(joining(",", "ALTER TABLE " + quote(table), "")))
                .toList();
    }

    private String definition(Column column) {
        return quote(column.name()) + " " + type(column);
    }

    /** The statements that retype the columns that a stock sink has made too narrow, or as text where JSON is wanted. */
    public List<String> widenColumns(SqlSession session, String table, List<Column> columns) {
        return List.of();
    }

    /** Whether one of Couchflow's own tables is where a CREATE would put it. */
    protected boolean hasOwnTable(SqlSession session, String name) {
        return !session.columnsOf(name).isEmpty();
    }

    /** Comes first in a transaction that makes, changes or drops the table. */
    public void prepareToAlter(SqlSession session, String table) {}

    /** Follows the transaction in which a reset dropped tables. */
    public void afterDrop(SqlSession session) {}

    /** Makes a page's edits, inside its transaction. */
    public void write(SqlSession session, Map<Table, RowEdits> edits) {
        edits.forEach((table, edit) -> {
            new RowsById(session, table.name(), edit.deletes()).delete();
            new Upsert(session, table).write(edit.puts());
        });
    }

    protected List<IdList> idLists(List<String> ids) {
        return Lists.transform(
                Lists.partition(ids, IDS_PER_STATEMENT),
                some -> new IdList(" IN " + SqlSession.placeholders(some.size()), some));
    }

    /** Follows an UPDATE or DELETE that was to leave no row with this condition, and has changed so many. */
    protected void afterEdit(SqlSession session, String table, String where, Object[] values, int changed) {}

    /** An UPDATE, up to its WHERE, that sets columns of a table {@code h} from another, {@code t}. Names are quoted. */
    protected String updateFrom(String table, String other, Map<String, String> values) {
        return "UPDATE " + table + " AS h SET "
                + Joiner.on(", ").withKeyValueSeparator(" = ").join(values) + " FROM " + other + " t";
    }

    /** What follows a SELECT so that its rows stay as they are until the transaction ends. */
    public String forUpdate() {
        return " FOR UPDATE";
    }

    /** Binds JSON text, for a column of either type. */
    protected void bindJson(PreparedStatement statement, int index, String json) throws SQLException {
        statement.setString(index, json);
    }

    /**
     * What follows an INSERT so that it updates these columns where the id is taken. The names are quoted. It must not
     * delete the row, as REPLACE does: that would reach what users have tied to it.
     */
    protected String onConflict(String table, List<String> columns) {
        return " ON CONFLICT (id) DO UPDATE SET " + Upsert.assignments(columns, "excluded");
    }

    /** How to select a column, so that the driver gives its value unchanged. */
    public String select(String column, Kind kind) {
        return quote(column);
    }

    /** A long, decimal, date or instant, as the driver must be given it. */
    protected abstract Object toJdbc(Object value);

    /** The most characters that the values of one statement may have, or zero for no limit. */
    protected long charsPerStatement(SqlSession session) {
        return 0;
    }

    /** Prepares a statement that will run more than once. */
    protected PreparedStatement prepareForReuse(Connection connection, String sql) throws SQLException {
        return connection.prepareStatement(sql);
    }

    public abstract Lease lease(SqlSession session);

    public abstract ViewSql viewSql();

    public abstract StoredViews views(SqlSession session);

    public abstract StoredTables tables(SqlSession session);

    /** A new connection, in auto-commit mode. */
    protected abstract Connection connect() throws SQLException;

    /** The same, but it creates nothing and changes none of the database's settings. */
    protected Connection connectToRead() throws SQLException {
        return connect();
    }

    /** Whether the database is absent, and connecting would create it. */
    public boolean isMissing() {
        return false;
    }

    /** Runs a user's own statements, on a connection of their own. */
    public <T> T query(SqlSession.Work<T> work) throws SQLException {
        try (ReconnectingConnection connection = new ReconnectingConnection(this, this::connect, Duration.ZERO)) {
            return connection.run(TransactionKind.USER, work);
        }
    }

    /** Begins a transaction, with all the settings that it needs. Fails if the connection has ended. */
    protected abstract void begin(Connection connection, TransactionKind kind) throws SQLException;

    protected void end(Connection connection, TransactionKind kind, boolean commit) throws SQLException {
        if (!connection.getAutoCommit()) {
            if (commit) {
                connection.commit();
            } else {
                connection.rollback();
            }
            connection.setAutoCommit(true);
        }
    }

    /** How long a server may take to answer. Zero is for ever. */
    protected void setNetworkTimeout(Connection connection, Duration timeout) throws SQLException {}

    /** The errors that callers recover from. */
    public enum ErrorKind {
        DUPLICATE_KEY,
        /** A lock was not granted in time, and the transaction is worth repeating. */
        LOCK_TIMEOUT,
        /** The role lacks a right. */
        DENIED,
        OTHER
    }

    public abstract ErrorKind classify(SQLException e);

    /** A failure as a message that names this database. */
    protected abstract TargetException failure(SQLException e);

    public TargetException failure(Reason reason, String cause) {
        return new TargetException(reason, "Cannot use " + this + ": " + cause.replaceFirst("\\.$", "") + ".");
    }

    /** The command line of the database's own client, up to where it takes a statement. */
    public abstract List<String> clientCommand();

    public abstract SinkConnection sinkConnection();
}
