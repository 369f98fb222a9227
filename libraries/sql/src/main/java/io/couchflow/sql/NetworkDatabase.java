// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/** A database that is reached over the network. */
public abstract class NetworkDatabase extends SqlDatabase {
    /** Each statement costs a round trip, so they are few and long. */
    protected static final int VALUES_PER_STATEMENT = 4_000;

    /** Its options are named as the driver names them. */
    protected final SqlUrl url;

    protected NetworkDatabase(Syntax syntax, SqlUrl url) {
        super(syntax);
        this.url = url;
    }

    /** Without a user, a password or options. */
    protected String jdbcUrl(String scheme) {
        return "jdbc:" + scheme + "://" + url.hostAndPort() + "/" + URLEncoder.encode(url.database(), UTF_8);
    }

    protected Connection connect(Driver driver, String jdbcUrl, Map<String, String> options) throws SQLException {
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
    protected Object toJdbc(Object value) {
        return value instanceof Instant time ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : value;
    }

    @Override
    protected void setNetworkTimeout(Connection connection, Duration timeout) throws SQLException {
        if (!url.options().containsKey("socketTimeout")) {
            connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
        }
    }

    @Override
    public Lease lease(SqlSession session) {
        return new ServerLease(session, this);
    }

    /** Where DDL commits, and so unlocks a run's row, takes a lock that lasts until the change of schema ends. */
    protected void lockForAlter(SqlSession session, UUID run) {}

    protected boolean isLockedForAlter(SqlSession session, UUID run) {
        return false;
    }

    /** Ends a transaction that holds this row of the checkpoints for a vanished client, where no timeout would. */
    protected void endStalledHolder(SqlSession session, String key) {}

    /** Whether an error can pass by itself, such as a full disk or a shutdown. */
    protected abstract boolean isOutage(String state, int code);
}
