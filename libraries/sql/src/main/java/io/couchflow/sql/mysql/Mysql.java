// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.mysql;

import com.google.common.base.Joiner;
import io.couchflow.errors.MissingDependencyException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.sql.NetworkDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlUrl;
import io.couchflow.sql.StoredTables;
import io.couchflow.sql.StoredViews;
import io.couchflow.sql.TransactionKind;
import io.couchflow.sql.Upsert;
import io.couchflow.sql.UrlParameters;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigException;

/** A MySQL database. */
public final class Mysql extends NetworkDatabase {
    private static final SqlUrl DEFAULT = new SqlUrl("root", "", "localhost", "3306", "couchwarehouse", Map.of());
    /** A full disk, a shutdown, too many connections, a lock not granted, read-only in a failover, or killed. */
    private static final Set<Integer> OUTAGES =
            Set.of(3, 1021, 1026, 1030, 1040, 1053, 1114, 1180, 1203, 1205, 1226, 1290, 1317, 1836, 1927, 3675, 4031);

    /** The command's driver is MariaDB's, and the sink's is Oracle's, which has other words for the modes. */
    private static final Map<String, String> SINK_TLS_MODES = Map.of(
            "disable", "DISABLED", "trust", "REQUIRED", "verify-ca", "VERIFY_CA", "verify-full", "VERIFY_IDENTITY");

    private static final String COLUMNS =
            " FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ?";
    private static final Syntax SYNTAX = new Syntax(
            /* quote= */ "`",
            // MySQL cannot key on TEXT, and by default takes a, A and á as one.
            /* keyType= */ "VARCHAR(512) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin",
            /* tableOptions= */ " ENGINE InnoDB CHARACTER SET utf8mb4",
            /* addsColumnsTogether= */ true,
            /* sinkKeyIsBinary= */ true,
            VALUES_PER_STATEMENT,
            "SELECT column_name, column_default" + COLUMNS);

    private volatile long charsPerStatement;

    private Mysql(SqlUrl url) {
        super(SYNTAX, url.with(MysqlParameters.of(url.options())));
        if (isSetByUser("sql_mode")) {
            throw UrlParameters.refusal("sets sql_mode, which Couchflow must choose. Remove that");
        }
    }

    /** Without an address, {@code MYSQLCONFIG} has it. The defaults are couchwarehouse's. */
    public static Mysql of(String address, Map<String, String> environment) {
        MissingDependencyException.require(
                "org.mariadb.jdbc.Driver", "org.mariadb.jdbc:mariadb-java-client", "This target");
        String text = address.isEmpty() ? environment.getOrDefault("MYSQLCONFIG", "") : address;
        return new Mysql(
                text.isBlank()
                        ? DEFAULT
                        : SqlUrl.parse(text, "mysql://user:password@host/database")
                                .or(DEFAULT));
    }

    /** MySQL's TEXT ends at 64 KB. */
    @Override
    public String type(Kind kind) {
        return switch (kind.type()) {
            case TEXT, JSON -> "LONGTEXT";
            case BOOLEAN -> "BOOLEAN";
            case NUMBER -> "DOUBLE";
            case BIGINT -> "BIGINT";
            case DECIMAL -> "DECIMAL(38, " + kind.scale() + ")";
            case DATE -> "DATE";
            case TIMESTAMP -> "DATETIME(3)";
        };
    }

    @Override
    public String jsonType() {
        return "JSON";
    }

    @Override
    protected String updateFrom(String table, String other, Map<String, String> values) {
        return "UPDATE " + table + " h, " + other + " t SET h."
                + Joiner.on(", h.").withKeyValueSeparator(" = ").join(values);
    }

    /** The sinks make an id that is binary, or one that ignores case, and Confluent's makes text of up to 64 KB. */
    @Override
    public List<String> widenColumns(SqlSession session, String table, List<Column> columns) {
        Map<String, String> types = columns.stream().collect(Collectors.toMap(Column::name, this::type));
        List<String> changes = new ArrayList<>();
        for (List<String> column : session.query(
                "SELECT column_name, column_type, collation_name" + COLUMNS + " ORDER BY ordinal_position", table)) {
            String name = column.get(0);
            if (name.equals(Column.ID) && !column.subList(1, 3).equals(List.of("varchar(512)", "utf8mb4_0900_bin"))) {
                changes.add("MODIFY " + quote(name) + " " + SYNTAX.keyType() + " NOT NULL");
            } else if (jsonType().equals(types.get(name))
                    ? column.get(1).endsWith("text")
                    : type(Kind.TEXT).equals(types.get(name)) && column.get(1).equals("text")) {
                changes.add("MODIFY " + quote(name) + " " + types.get(name));
            }
        }
        return changes.isEmpty() ? changes : List.of("ALTER TABLE " + quote(table) + " " + String.join(", ", changes));
    }

    /** MySQL updates the row of any unique key. Setting the id to NULL fails where that is another document's. */
    @Override
    protected String onConflict(String table, List<String> columns) {
        return " AS couchflow_new ON DUPLICATE KEY UPDATE id = IF(" + table + ".id = couchflow_new.id, " + table
                + ".id, NULL), " + Upsert.assignments(columns, "couchflow_new");
    }

    /** The driver drops the leading zeros of a time's fraction. */
    @Override
    public String select(String column, Kind kind) {
        return kind.type() == Kind.Type.TIMESTAMP ? "CAST(" + quote(column) + " AS CHAR)" : quote(column);
    }

    @Override
    public ViewSql viewSql() {
        return new MysqlViewSql(this);
    }

    @Override
    public StoredViews views(SqlSession session) {
        return new MysqlViews(session);
    }

    @Override
    public StoredTables tables(SqlSession session) {
        return new MysqlTables(session);
    }

    /** Unknown parameters are refused only here, since a sink's payload takes those of Oracle's driver. */
    @Override
    protected Connection connect() throws SQLException {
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
    protected void begin(Connection connection, TransactionKind kind) throws SQLException {
        if (kind == TransactionKind.USER) {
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
                "wait_timeout", kind.writes() ? 60 : 600));
        settings.keySet().removeIf(this::isSetByUser);
        if (kind == TransactionKind.ALTER) {
            // The shortest wait that MySQL accepts.
            settings.put("lock_wait_timeout", 1);
        }
        settings.put("autocommit", kind.writes() ? 0 : 1);
        SqlSession.execute(
                connection,
                "SET " + Joiner.on(", ").withKeyValueSeparator(" = ").join(settings));
    }

    private boolean isSetByUser(String variable) {
        return Pattern.compile("\\b" + variable + "\\b", Pattern.CASE_INSENSITIVE)
                .matcher(url.options().get("sessionVariables") + " "
                        + url.options().get("initSql"))
                .find();
    }

    @Override
    protected void end(Connection connection, TransactionKind kind, boolean commit) throws SQLException {
        super.end(connection, kind, commit);
        if (kind == TransactionKind.ALTER) {
            SqlSession.execute(connection, "DO RELEASE_ALL_LOCKS()");
        }
    }

    /** MySQL commits before each ALTER and DROP, which lets go of the run's row. */
    @Override
    protected void lockForAlter(SqlSession session, UUID run) {
        if (!session.exists("SELECT 1 WHERE GET_LOCK(?, 1)", "couchflow " + run)) {
            throw failure(Reason.OUTAGE, "a connection that this run has lost is still changing a table");
        }
    }

    @Override
    protected boolean isLockedForAlter(SqlSession session, UUID run) {
        return !session.exists("SELECT 1 WHERE IS_FREE_LOCK(?)", "couchflow " + run);
    }

    @Override
    public ErrorKind classify(SQLException e) {
        return switch (e.getErrorCode()) {
            case 1062 -> ErrorKind.DUPLICATE_KEY;
            case 1205 -> ErrorKind.LOCK_TIMEOUT;
            case 1044, 1142, 1143, 1227 -> ErrorKind.DENIED;
            default -> ErrorKind.OTHER;
        };
    }

    /** Far below max_allowed_packet, even if each takes three bytes. A larger row goes alone. */
    @Override
    protected long charsPerStatement(SqlSession session) {
        if (charsPerStatement == 0) {
            long packet = Long.parseLong(
                    session.query("SELECT @@max_allowed_packet").get(0).get(0));
            charsPerStatement = Math.min(1 << 20, packet / 4);
        }
        return charsPerStatement;
    }

    @Override
    protected boolean isOutage(String state, int code) {
        return OUTAGES.contains(code);
    }

    @Override
    public List<String> clientCommand() {
        List<String> words = new ArrayList<>(List.of("mysql", "--protocol", "tcp"));
        words.addAll(List.of("--host", url.host(), "--port", url.port(), "--user", url.user()));
        if (!url.password().isEmpty()) {
            words.add("--password");
        }
        words.addAll(List.of(url.database(), "--execute"));
        return words;
    }

    @Override
    public SinkConnection sinkConnection() {
        Map<String, String> options = new TreeMap<>(url.options());
        if (options.containsKey(MysqlParameters.AUTHORITY)) {
            throw new ConfigException("The sink's driver reads no PEM file. In place of ssl-ca, give"
                    + " trustCertificateKeyStoreUrl, which names a trust store on the workers.");
        }
        options.computeIfPresent(MysqlParameters.MODE, (name, mode) -> SINK_TLS_MODES.getOrDefault(mode, mode));
        return new SinkConnection("mysql", "mysql-sink", jdbcUrl("mysql"), options, url.user(), url.password());
    }

    /** The driver would send the values as text, which costs both sides more. */
    @Override
    protected PreparedStatement prepareForReuse(Connection connection, String sql) throws SQLException {
        return connection
                .unwrap(org.mariadb.jdbc.Connection.class)
                .prepareInternal(
                        sql,
                        Statement.NO_GENERATED_KEYS,
                        ResultSet.TYPE_FORWARD_ONLY,
                        ResultSet.CONCUR_READ_ONLY,
                        !"false".equalsIgnoreCase(url.options().get("useServerPrepStmts")));
    }

    @Override
    public String toString() {
        return "MySQL at " + url;
    }
}
