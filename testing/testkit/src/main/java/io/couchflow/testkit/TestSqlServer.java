// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** What {@link Postgres} and {@link MySql} share, so that one test can run against both. */
public abstract sealed class TestSqlServer implements AutoCloseable permits Postgres, MySql {
    final int port = Loopback.freePort();
    final ServerFolder sandbox;
    private final String password = UniqueNames.unique("sqlsecret");
    private final String scheme;
    private final String systemDatabase;
    private final String username;

    TestSqlServer(ServerFolder sandbox, String scheme, String systemDatabase, String username) {
        this.sandbox = sandbox;
        this.scheme = scheme;
        this.systemDatabase = systemDatabase;
        this.username = username;
    }

    /** Creates an empty database and returns its JDBC URL, which holds no credentials. */
    public String createDatabase() {
        String name = UniqueNames.unique("db");
        administer("CREATE DATABASE " + name);
        return url(name);
    }

    public void dropDatabase(String jdbcUrl) {
        administer("DROP DATABASE " + jdbcUrl.substring(jdbcUrl.lastIndexOf('/') + 1)
                + (this instanceof Postgres ? " WITH (FORCE)" : ""));
    }

    public String username() {
        return username;
    }

    public String password() {
        return password;
    }

    /** The address that the command takes. */
    public String withCredentials(String jdbcUrl) {
        return jdbcUrl.replace("://", "://" + username + ":" + password + "@");
    }

    public Connection connect(String jdbcUrl) {
        try {
            return open(jdbcUrl);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + jdbcUrl, e);
        }
    }

    /** Makes a user that may only log in, with the password {@link #password}. */
    public String createUser() {
        String name = UniqueNames.unique("user");
        administer("CREATE USER " + name + (this instanceof Postgres ? " PASSWORD '" : " IDENTIFIED BY '") + password
                + "'");
        return name;
    }

    /** Offers TLS to new connections, with a certificate, followed by its authority's, and its key in PEM. */
    public abstract void serveTls(String certificate, String key);

    /** Goes back to what the server offered at its start. */
    public abstract void resetTls();

    /** Stops the server, runs {@code whileStopped}, and starts it again with the same port and data. */
    public void restart(Runnable whileStopped) {
        sandbox.restart(whileStopped, this::acceptsConnections);
    }

    @Override
    public void close() {
        sandbox.close();
    }

    abstract Connection open(String jdbcUrl) throws SQLException;

    void administer(String... statements) {
        try (Connection connection = open(url(systemDatabase));
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot administer " + url(systemDatabase), e);
        }
    }

    boolean acceptsConnections() {
        try {
            open(url(systemDatabase)).close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    String url(String database) {
        return "jdbc:" + scheme + "://" + Loopback.HOST + ":" + port + "/" + database;
    }
}
