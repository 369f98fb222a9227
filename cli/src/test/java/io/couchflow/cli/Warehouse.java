// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.copy.Destinations;
import io.couchflow.copy.sql.SqlDestination;
import io.couchflow.sql.SqlDatabase;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.RecordedCopy;
import io.couchflow.testkit.TestSqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An empty SQL target for one test. */
record Warehouse(Dialect dialect, String jdbcUrl, String output) {
    static Warehouse of(Dialect dialect, Path folder) {
        if (dialect == Dialect.SQLITE) {
            Path file = folder.resolve("copy.sqlite");
            return new Warehouse(dialect, "jdbc:sqlite:" + file.toUri(), file.toString());
        }
        TestSqlServer server = server(dialect);
        String url = server.createDatabase();

        return new Warehouse(dialect, url, server.withCredentials(url).replace("jdbc:", ""));
    }

    static TestSqlServer server(Dialect dialect) {
        return dialect == Dialect.MYSQL ? MySql.shared() : Postgres.shared();
    }

    /** The same database, with the command going there by another address. */
    Warehouse at(String otherOutput) {
        return new Warehouse(dialect, jdbcUrl, otherOutput);
    }

    Warehouse as(String user) {
        return at(output.replace("://" + server(dialect).username() + ":", "://" + user + ":"));
    }

    SqlDatabase database() {
        return ((SqlDestination) Destinations.of("", output, Map.of())).database();
    }

    String name() {
        return jdbcUrl.substring(jdbcUrl.lastIndexOf('/') + 1);
    }

    Run verify(Database database, String... more) {
        return Run.of(Stream.concat(Stream.of("verify"), Run.arguments(database, output, Stream.of(more)).stream())
                .toArray(String[]::new));
    }

    Run once(Database database, String... more) {
        return Run.once(database, output, more);
    }

    List<String> rows(Database database, String sql) throws SQLException {
        try (Connection connection = connect()) {
            return Run.rows(connection, sql.replace("{t}", database.name()));
        }
    }

    List<String> differences(Database database, String split) throws SQLException {
        try (Connection connection = connect()) {
            return RecordedCopy.of(connection).differences(database.documents(), split);
        }
    }

    Connection connect() throws SQLException {
        return dialect == Dialect.SQLITE
                ? DriverManager.getConnection(jdbcUrl)
                : server(dialect).connect(jdbcUrl);
    }
}
