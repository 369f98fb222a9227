// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.Console;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command, run in this JVM until it has caught up. */
record Run(int exitCode, String out, String err) {
    static Run of(String... args) {
        return with(Map.of(), args);
    }

    static Run with(Map<String, String> environment, String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.run(new Console(new PrintWriter(out, true), new PrintWriter(err, true), environment), args);
        return new Run(code, out.toString(), err.toString());
    }

    static Run once(Database database, Object output, String... more) {
        return of(arguments(database, output, Stream.concat(Stream.of("--once"), Stream.of(more)))
                .toArray(String[]::new));
    }

    /** The URL is the shared server's, unless the further arguments give one. */
    static List<String> arguments(Database database, Object output, Stream<String> more) {
        List<String> arguments = new ArrayList<>(List.of("--db", database.name(), "--output", output.toString()));
        more.forEach(arguments::add);
        if (!arguments.contains("--url")) {
            arguments.addAll(0, List.of("--url", CouchDb.shared().urlWithCredentials()));
        }
        return arguments;
    }

    void succeeded() {
        assertThat(exitCode).as(err).isZero();
    }

    void failedWith(int code, String cause) {
        failedWith(cause);
        assertThat(exitCode).isEqualTo(code);
    }

    /** One line after the log's news, with no stack trace and no secret. */
    void failedWith(String cause) {
        assertThat(exitCode).isNotZero();
        assertThat(err.replaceAll("(?m)^\\S+Z (INFO .*\\R|ERROR )", ""))
                .hasLineCount(1)
                .startsWith("couchflow: ")
                .contains(cause);
        assertThat(out + err).doesNotContain("hunter2", CouchDb.shared().password(), "Exception");
    }

    /** Each row as its columns with bars between them. {@code {t}} is the base table. */
    static List<String> rows(Path file, Database database, String sql) {
        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + file.toUri())) {
            return rows(sqlite, sql.replace("{t}", database.name()));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<String> rows(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.execute(sql) ? statement.getResultSet() : null) {
            List<String> rows = new ArrayList<>();
            while (result != null && result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    // The drivers differ in whether a whole double ends in .0.
                    row.add(
                            result.getObject(i) instanceof Double number
                                    ? BigDecimal.valueOf(number)
                                            .stripTrailingZeros()
                                            .toPlainString()
                                    : result.getString(i));
                }
                rows.add(String.join("|", row));
            }
            return rows;
        }
    }
}
