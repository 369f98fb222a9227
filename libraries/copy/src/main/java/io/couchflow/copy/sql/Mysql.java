// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.base.Joiner;
import io.couchflow.copy.Destination;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.sql.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/** A MySQL database. */
public final class Mysql extends SqlServer {
    private static final SqlUrl DEFAULT = new SqlUrl("root", "", "localhost", "3306", "couchwarehouse", Map.of());
    /** A full disk, a shutdown, too many connections, a lock not granted, read-only in a failover, or killed. */
    private static final Set<Integer> OUTAGES =
            Set.of(3, 1021, 1026, 1030, 1040, 1053, 1114, 1180, 1203, 1205, 1226, 1290, 1317, 1836, 1927, 3675, 4031);

    private volatile long charsPerStatement;

    private Mysql(SqlUrl url) {
        super("mysql", url.with(MysqlParameters.of(url.options())));
        if (isSetByUser("sql_mode")) {
            throw UrlParameters.refusal("sets sql_mode, which Couchflow must choose. Remove that");
        }
    }

    /** Without an address, {@code MYSQLCONFIG} has it. The defaults are couchwarehouse's. */
    public static Mysql of(String address, Map<String, String> environment) {
        String text = address.isEmpty() ? environment.getOrDefault("MYSQLCONFIG", "") : address;
        return new Mysql(
                text.isBlank()
                        ? DEFAULT
                        : SqlUrl.parse(text, "mysql://user:password@host/database")
                                .or(DEFAULT));
    }

    @Override
    public Dialect dialect() {
        return Dialect.MYSQL;
    }

    /** Unknown parameters are refused only here, since a sink's payload takes those of Oracle's driver. */
    @Override
    Connection connect() throws SQLException {
        url.requireOnly(MysqlParameters.known());
        if (url.options().containsKey(MysqlParameters.MODE)) {
            return connect(Map.of());
        }
        try {
            return connect(Map.of(MysqlParameters.MODE, "trust"));
        } catch (SQLException e) {
            if (!String.valueOf(e.getMessage()).contains("ssl not enabled in the server")) {
                throw e;
            }
            return connect(Map.of(MysqlParameters.MODE, "disable"));
        }
    }

    /** Outside strict mode MySQL cuts a value to fit. Its default login needs the server's key where there is no TLS. */
    private Connection connect(Map<String, String> tls) throws SQLException {
        Map<String, String> options = new HashMap<>(Map.of(
                "database", url.database(),
                "allowPublicKeyRetrieval", "true",
                "allowLocalInfile", "false",
                "cachePrepStmts", "false"));
        options.putAll(url.options());
        options.putAll(tls);
        options.merge(
                "initSql",
                "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
                (users, own) -> own + ";" + users);
        return connect(new org.mariadb.jdbc.Driver(), "jdbc:mariadb://" + url.hostAndPort() + "/", options);
    }

    /** MySQL has no settings that end with a transaction, so each makes them all anew. */
    @Override
    void begin(Connection connection, TransactionKind access) throws SQLException {
        if (access == TransactionKind.USER) {
            return;
        }
        Map<String, Object> settings = new TreeMap<>(Map.of(
                "lock_wait_timeout", 10,
                "innodb_lock_wait_timeout", 10,
                // A limit that suits a person's query would fail, or silently cut short, the reading of a table.
                "max_execution_time", 0,
                "sql_select_limit", Long.MAX_VALUE,
                "net_write_timeout", 600,
                // So that the server frees what a run holds if that hangs, or its machine vanishes.
                "wait_timeout", access.writes() ? 60 : 600));
        settings.keySet().removeIf(this::isSetByUser);
        if (access == TransactionKind.ALTER) {
            // The least that it takes.
            settings.put("lock_wait_timeout", 1);
        }
        settings.put("autocommit", access.writes() ? 0 : 1);
        execute(
                connection,
                "SET " + Joiner.on(", ").withKeyValueSeparator(" = ").join(settings));
    }

    private boolean isSetByUser(String variable) {
        return Pattern.compile("\\b" + variable + "\\b", Pattern.CASE_INSENSITIVE)
                .matcher(options().get("sessionVariables") + " " + options().get("initSql"))
                .find();
    }

    @Override
    void end(Connection connection, TransactionKind access, boolean commit) throws SQLException {
        super.end(connection, access, commit);
        if (access == TransactionKind.ALTER) {
            execute(connection, "DO RELEASE_ALL_LOCKS()");
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** MySQL commits before each ALTER and DROP, which lets go of the run's row. */
    @Override
    void pin(SqlSession session, UUID run) {
        if (session.query("SELECT 1 WHERE GET_LOCK(?, 1)", "couchflow " + run).isEmpty()) {
            throw failure(Reason.OUTAGE, "a connection that this run has lost is still changing a table");
        }
    }

    @Override
    boolean isPinned(SqlSession session, UUID run) {
        return session.query("SELECT 1 WHERE IS_FREE_LOCK(?)", "couchflow " + run)
                .isEmpty();
    }

    @Override
    boolean isLockTimeout(SQLException e) {
        return e.getErrorCode() == 1205;
    }

    /** Far below max_allowed_packet, even if each takes three bytes. A larger row goes alone. */
    long charsPerStatement(SqlSession session) {
        if (charsPerStatement == 0) {
            long packet = Long.parseLong(
                    session.query("SELECT @@max_allowed_packet").get(0).get(0));
            charsPerStatement = Math.min(1 << 20, packet / 4);
        }
        return charsPerStatement;
    }

    @Override
    boolean isOutage(String state, int code) {
        return OUTAGES.contains(code);
    }

    @Override
    String client() {
        return "mysql --protocol tcp --host " + Destination.forShell(url.host()) + " --port " + url.port() + " --user "
                + Destination.forShell(url.user()) + (url.password().isEmpty() ? " " : " --password ")
                + Destination.forShell(url.database()) + " --execute";
    }

    @Override
    String columnsQuery() {
        return "SELECT column_name, column_default FROM information_schema.columns"
                + " WHERE table_schema = DATABASE() AND table_name = ?";
    }

    /** The driver would send the values as text, which costs both sides more. */
    @Override
    PreparedStatement prepareForReuse(Connection connection, String sql) throws SQLException {
        return connection
                .unwrap(org.mariadb.jdbc.Connection.class)
                .prepareInternal(
                        sql,
                        Statement.NO_GENERATED_KEYS,
                        ResultSet.TYPE_FORWARD_ONLY,
                        ResultSet.CONCUR_READ_ONLY,
                        !"false".equalsIgnoreCase(options().get("useServerPrepStmts")));
    }

    @Override
    public String toString() {
        return "MySQL at " + url;
    }
}
