// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server on loopback, with UTF-8 databases in the C locale. */
public final class Postgres implements AutoCloseable {
    private static final String USERNAME = "postgres";
    private static @Nullable Postgres shared;

    private final String password = Names.unique("pgsecret");
    private final int port = Loopback.freePort();
    private final Sandbox sandbox;

    private Postgres(Sandbox sandbox) {
        this.sandbox = sandbox;
        new PostgresLauncher(sandbox, port, USERNAME, password).launch();
        sandbox.awaitStart(this::acceptsConnections);
    }

    public static Postgres start() {
        return Sandbox.open("postgres", Postgres::new);
    }

    /** One server for the whole JVM. Do not close it. */
    public static synchronized Postgres shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** Creates an empty database and returns its JDBC URL, which holds no credentials. */
    public String createDatabase() {
        String name = Names.unique("db");
        try (Connection connection = connect(url("postgres"));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
            return url(name);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot create a database", e);
        }
    }

    public String username() {
        return USERNAME;
    }

    public String password() {
        return password;
    }

    public Connection connect(String jdbcUrl) {
        try {
            return DriverManager.getConnection(jdbcUrl, USERNAME, password);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + jdbcUrl, e);
        }
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private String url(String database) {
        return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + database;
    }

    private boolean acceptsConnections() {
        try {
            DriverManager.getConnection(url("postgres"), USERNAME, password).close();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
