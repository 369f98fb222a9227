// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import io.couchflow.errors.MissingDependencyException;
import io.couchflow.sql.NetworkDatabase;
import io.couchflow.sql.RowEdits;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlUrl;
import io.couchflow.sql.StoredTables;
import io.couchflow.sql.StoredViews;
import io.couchflow.sql.TransactionKind;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** A PostgreSQL database. */
public final class Postgresql extends NetworkDatabase {
    private static final Syntax SYNTAX = new Syntax(
            /* quote= */ "\"",
            /* keyType= */ "TEXT",
            /* tableOptions= */ "",
            /* addsColumnsTogether= */ true,
            /* sinkKeyIsBinary= */ false,
            VALUES_PER_STATEMENT,
            "SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute"
                    + " LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
                    + " WHERE attrelid = to_regclass(quote_ident(?)) AND attnum > 0 AND NOT attisdropped");

    private final PostgresqlSettings settings;

    private Postgresql(SqlUrl url) {
        super(SYNTAX, url);
        this.settings = new PostgresqlSettings(url.options());
    }

    /** What the address leaves out comes from the {@code PG*} variables. */
    public static Postgresql of(String address, Map<String, String> environment) {
        MissingDependencyException.require("org.postgresql.Driver", "org.postgresql:postgresql", "This target");
        UnaryOperator<String> variable =
                name -> environment.getOrDefault(name, "").strip();
        SqlUrl given = (address.isEmpty()
                        ? SqlUrl.EMPTY
                        : SqlUrl.parse(address, "postgresql://user:password@host/database"))
                .or(new SqlUrl(
                        variable.apply("PGUSER"),
                        environment.getOrDefault("PGPASSWORD", ""),
                        variable.apply("PGHOST"),
                        variable.apply("PGPORT"),
                        variable.apply("PGDATABASE"),
                        Map.of()));
        given = given.with(PostgresqlParameters.of(given.options(), environment));
        given.requireOnly(PostgresqlParameters.DRIVER_NAMES::contains);
        if (given.host().startsWith("/")) {
            throw new ConfigException("The target's host is a Unix socket's folder. Give a host, such as localhost.");
        }
        String user = given.user().isEmpty() ? System.getProperty("user.name") : given.user();
        return new Postgresql(given.or(new SqlUrl(user, "", "localhost", "5432", user, Map.of())));
    }

    @Override
    public String type(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> "TEXT";
            case BOOLEAN -> "BOOLEAN";
            case NUMBER -> "DOUBLE PRECISION";
            case BIGINT -> "BIGINT";
            case DECIMAL -> "DECIMAL(38, " + kind.scale() + ")";
            case DATE -> "DATE";
            case TIMESTAMP -> "TIMESTAMP(3)";
        };
    }

    @Override
    public String jsonType() {
        return "JSONB";
    }

    @Override
    public List<String> widenColumns(SqlSession session, String table, List<Column> columns) {
        String notJsonb = "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(quote_ident(?)) AND attname = ?"
                + " AND atttypid <> 'jsonb'::regtype";
        return columns.stream()
                .filter(column -> column.role() == Column.Role.RAW && session.exists(notJsonb, table, column.name()))
                .map(column -> "ALTER TABLE %1$s ALTER COLUMN %2$s TYPE JSONB USING %2$s::jsonb"
                        .formatted(quote(table), quote(column.name())))
                .toList();
    }

    /** A parameter without a type takes its column's. */
    @Override
    protected void bindJson(PreparedStatement statement, int index, String json) throws SQLException {
        statement.setObject(index, json, Types.OTHER);
    }

    @Override
    protected List<IdList> idLists(List<String> ids) {
        return ids.isEmpty() ? List.of() : List.of(new IdList(" = ANY (?)", List.of(PostgresqlWriter.array(ids))));
    }

    @Override
    protected void afterEdit(SqlSession session, String table, String where, Object[] values, int changed) {
        new PostgresqlWriter(session, Map.of()).requireNoneLeft(table, where, values);
    }

    @Override
    public ViewSql viewSql() {
        return new PostgresqlViewSql(this, false);
    }

    @Override
    public StoredViews views(SqlSession session) {
        return new PostgresqlViews(session);
    }

    @Override
    public StoredTables tables(SqlSession session) {
        return new PostgresqlTables(session);
    }

    /** An error's detail can quote a row. A plan that was kept from when a table was small would scan it. */
    @Override
    protected Connection connect() throws SQLException {
        Map<String, String> options = new HashMap<>(Map.of(
                "ApplicationName", "couchflow",
                // Else the driver sends the name by a SET.
                "assumeMinServerVersion", "12",
                "logServerErrorDetail", "false",
                "prepareThreshold", "0",
                "tcpKeepAlive", "true"));
        options.putAll(url.options());
        options.remove("currentSchema");
        options.put("options", settings.forStartUp());
        options.remove("options", "");
        if (options.getOrDefault("sslmode", "").equals("verify-full") && !hasCertificates(options)) {
            PostgresqlParameters.trustTheSystem(options);
        }
        return connect(new org.postgresql.Driver(), jdbcUrl("postgresql"), options);
    }

    /** Whether any is named, or lies where the driver looks by itself. */
    private static boolean hasCertificates(Map<String, String> options) {
        return Stream.of("sslrootcert", "sslcert", "sslkey").anyMatch(options::containsKey)
                || Files.exists(Path.of(System.getProperty("user.home"), ".postgresql"))
                || Files.exists(Path.of(System.getenv().getOrDefault("APPDATA", "/"), "postgresql", "root.crt"));
    }

    @Override
    protected void begin(Connection connection, TransactionKind kind) throws SQLException {
        settings.begin(connection, kind);
    }

    @Override
    public ErrorKind classify(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "23505" -> ErrorKind.DUPLICATE_KEY;
            case "55P03" -> ErrorKind.LOCK_TIMEOUT;
            case "42501" -> ErrorKind.DENIED;
            default -> ErrorKind.OTHER;
        };
    }

    /** Short of resources, stopped, failing to read or write, read-only in a failover, timed out, or a lock not granted. */
    @Override
    protected boolean isOutage(String state, int code) {
        return state.matches("(53|57|58)...|25006|25P0[34]|55P03");
    }

    @Override
    public List<String> clientCommand() {
        return List.of(
                "psql",
                "--host",
                url.host(),
                "--port",
                url.port(),
                "--username",
                url.user(),
                "--dbname",
                url.database(),
                "--command");
    }

    @Override
    public SinkConnection sinkConnection() {
        return new SinkConnection(
                "postgresql", "postgresql-sink", jdbcUrl("postgresql"), url.options(), url.user(), url.password());
    }

    /** The search path may lead on to another copy's. */
    @Override
    protected boolean hasOwnTable(SqlSession session, String name) {
        return session.exists("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?", name);
    }

    /** Autovacuum yields only to a lock that has waited for a second. This one holds up no reader or writer meanwhile. */
    @Override
    public void prepareToAlter(SqlSession session, String table) {
        if (!session.columnsOf(table).isEmpty()) {
            session.update("SET LOCAL lock_timeout = '3s'; LOCK TABLE " + quote(table)
                    + " IN SHARE UPDATE EXCLUSIVE MODE; SET LOCAL lock_timeout = '"
                    + PostgresqlSettings.ALTER_LOCK_TIMEOUT + "'");
        }
    }

    /** No timeout ends a COPY that waits for its data, and a pooler answers the keepalives. */
    @Override
    protected void endStalledHolder(SqlSession session, String key) {
        String mayEnd = "SELECT 1 FROM pg_proc WHERE proname = 'pg_terminate_backend'"
                + " AND has_function_privilege(oid, 'EXECUTE') AND has_table_privilege('pg_stat_activity', 'SELECT')";
        if (session.exists(mayEnd)) {
            session.query(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                            + " WHERE backend_xid = (SELECT xmax FROM couchflow_checkpoints WHERE source = ?)"
                            + " AND usename = current_user AND state = 'active' AND wait_event = 'ClientRead'"
                            + " AND clock_timestamp() - state_change"
                            + " > nullif(current_setting('idle_in_transaction_session_timeout'), '0')::interval",
                    key);
        }
    }

    @Override
    public void write(SqlSession session, Map<Table, RowEdits> edits) {
        new PostgresqlWriter(session, edits).write();
    }

    @Override
    public String toString() {
        return "PostgreSQL at " + url;
    }
}
