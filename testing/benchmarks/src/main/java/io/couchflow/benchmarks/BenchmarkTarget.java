// SPDX-License-Identifier: Apache-2.0
package io.couchflow.benchmarks;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An empty SQL target, in a scratch folder or on a server. */
final class BenchmarkTarget implements Closeable {
    final String type;
    final Path folder = Files.createTempDirectory("couchflow-benchmark");
    final String jdbcUrl;
    final @Nullable TestSqlServer server;

    BenchmarkTarget(String type) throws IOException {
        this.type = type;
        this.server = type.equals("sqlite") ? null : type.equals("mysql") ? MySql.shared() : Postgres.shared();
        this.jdbcUrl = server == null ? "jdbc:sqlite:" + folder.resolve("couchflow.sqlite") : server.createDatabase();
    }

    /** The variables that point a program at it. */
    Map<String, String> environment() {
        if (server == null) {
            return Map.of();
        }
        URI uri = URI.create(jdbcUrl.replace("jdbc:", ""));
        return Map.of(
                "PGHOST", uri.getHost(),
                "PGPORT", "" + uri.getPort(),
                "PGDATABASE", uri.getPath().substring(1),
                "PGUSER", server.username(),
                "PGPASSWORD", server.password(),
                "MYSQLCONFIG", server.withCredentials(uri.toString()));
    }

    /** The rows in the tables whose names begin so, or 0 while they cannot be read. */
    long rows(String prefix) {
        long rows = 0;
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String table : tables(connection, prefix)) {
                try (ResultSet count = statement.executeQuery("SELECT count(*) FROM " + table)) {
                    rows += count.next() ? count.getLong(1) : 0;
                }
            }
            return rows;
        } catch (SQLException halfWritten) {
            return 0;
        }
    }

    /** Runs {@code UPDATE table} and the rest on the tables whose names begin so, and returns how many rows it changed. */
    long update(String prefix, String rest) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            long rows = 0;
            for (String table : tables(connection, prefix)) {
                rows += statement.executeUpdate("UPDATE " + table + " " + rest);
            }
            return rows;
        }
    }

    private Connection connect() throws SQLException {
        if (server != null) {
            return server.connect(jdbcUrl);
        }
        // couchwarehouse takes no other name, and fails if a reader holds a lock.
        Path peers = folder.resolve("couchwarehouse.sqlite");
        return DriverManager.getConnection(
                Files.exists(peers) ? "jdbc:sqlite:" + peers.toUri() + "?mode=ro&nolock=1" : jdbcUrl);
    }

    private static List<String> tables(Connection connection, String prefix) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet tables = connection
                .getMetaData()
                .getTables(connection.getCatalog(), null, prefix + "%", new String[] {"TABLE"})) {
            while (tables.next()) {
                names.add(tables.getString("TABLE_NAME"));
            }
        }
        return names;
    }

    /** So that the server's vacuuming and flushing do not fall into the next timing. */
    @Override
    public void close() throws IOException {
        if (server != null) {
            server.dropDatabase(jdbcUrl);
        }
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
