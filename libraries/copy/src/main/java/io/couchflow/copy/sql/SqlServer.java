// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/** A database that is reached over the network. */
public abstract sealed class SqlServer extends SqlDestination permits Postgresql, Mysql {
    final SqlUrl url;
    private final String scheme;

    SqlServer(String scheme, SqlUrl url) {
        this.scheme = scheme;
        this.url = url;
    }

    public String user() {
        return url.user();
    }

    public String password() {
        return url.password();
    }

    /** The URL's parameters, by the driver's names for them. {@link #jdbcUrl} leaves them out. */
    public Map<String, String> options() {
        return url.options();
    }

    @Override
    public String jdbcUrl() {
        return "jdbc:" + scheme + "://" + url.hostAndPort() + "/" + URLEncoder.encode(url.database(), UTF_8);
    }

    Connection connect(Driver driver, String jdbcUrl, Map<String, String> options) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(options);
        properties.put("user", url.user());
        if (!url.password().isEmpty()) {
            properties.put("password", url.password());
        }
        Connection connection = driver.connect(jdbcUrl, properties);
        if (connection == null) {
            throw new SQLException("its address is not valid");
        }
        return connection;
    }

    @Override
    public TargetException failure(SQLException e) {
        String state = Strings.nullToEmpty(e.getSQLState());
        // A lost connection, or a transaction that the server rolled back.
        boolean outage = state.startsWith("08") || state.startsWith("40") || isOutage(state, e.getErrorCode());
        String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        return failure(outage ? Reason.OUTAGE : Reason.TARGET, cause.replaceFirst("^\\(conn=-?\\d+\\) ", ""));
    }

    @Override
    boolean isDuplicate(SQLException e) {
        return "23505".equals(e.getSQLState()) || e.getErrorCode() == 1062;
    }

    @Override
    void limitSilence(Connection connection, Duration timeout) throws SQLException {
        if (!options().containsKey("socketTimeout")) {
            connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
        }
    }

    @Override
    Lease lease(SqlSession session) {
        return new ServerLease(session, this);
    }

    /** Keeps a run from being evicted until its change of schema ends, where the lock on its row would not. */
    void pin(SqlSession session, UUID run) {}

    boolean isPinned(SqlSession session, UUID run) {
        return false;
    }

    /** Ends a transaction that holds this row of the checkpoints for a vanished client, where no timeout would. */
    void endStalledHolder(SqlSession session, String key) {}

    /** Whether an error can pass by itself, such as a full disk or a shutdown. */
    abstract boolean isOutage(String state, int code);
}
