// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** couchwarehouse's flags and variables mean what they did. */
class CouchwarehouseIT {
    private final Database database = CouchDb.shared().createDatabase();
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    private Path folder;

    @BeforeEach
    void nameTheSource() {
        database.put("{\"_id\":\"a\",\"type\":\"user\",\"n\":1}", "{\"_id\":\"b\",\"type\":\"user\",\"n\":2}");
        environment.put("COUCH_URL", CouchDb.shared().urlWithCredentials() + "/");
        environment.put("COUCH_DATABASE", database.name() + "\r");
    }

    private Run run(String... args) {
        return Run.with(
                environment, Stream.concat(Stream.of(args), Stream.of("--once")).toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--databaseType", "-dt", "--dt", "--database-type", "--DATABASETYPE"})
    void postgresqlComesFromThePgVariables(String flag) throws SQLException {
        Warehouse target = Warehouse.of(Dialect.POSTGRESQL, folder);
        URI uri = URI.create(target.output());
        environment.putAll(Map.of(
                "PGHOST", uri.getHost(),
                "PGPORT", "" + uri.getPort(),
                "PGDATABASE", uri.getPath().substring(1),
                "PGUSER", Postgres.shared().username(),
                "PGPASSWORD", Postgres.shared().password()));
        Run run = run(flag, "PostgreSQL", "-s", "type", "-q", "{\"n\":2}");

        run.succeeded();
        assertThat(target.rows(database, "SELECT id FROM {t}_user")).containsExactly("b");
        assertThat(run.out())
                .contains("Try: psql --host")
                .doesNotContain(Postgres.shared().password());

        assertThat(run("-o", "postgresql://" + uri.getPath(), "-s", "type", "-q", "{\"n\":2}")
                        .err())
                .contains("after 0 changes");

        environment.put("PGPASSWORD", "hunter2");
        run(flag, "postgresql").failedWith(ExitCode.TARGET, "password authentication failed");
    }

    @Test
    void mysqlComesFromMysqlConfig() throws SQLException {
        Warehouse target = Warehouse.of(Dialect.MYSQL, folder);
        environment.put("MYSQLCONFIG", target.output() + "?charset=utf8mb4");
        environment.remove("COUCH_DATABASE");
        run("--databaseType=mysql", "-db", database.name()).succeeded();
        assertThat(target.differences(database, null)).isEmpty();

        environment.put("MYSQLCONFIG", target.output().replace(MySql.shared().password(), "hunter2"));
        run("-dt", "mysql", "-d", database.name()).failedWith(ExitCode.TARGET, "Access denied");
        for (String password : List.of("1/hunter2", "1?hunter2", "1#hunter2")) {
            environment.put("MYSQLCONFIG", "mysql://root:" + password + "@127.0.0.1:1/db");
            run("-dt", "mysql", "-d", database.name()).failedWith(ExitCode.USAGE, "write / as %2F");
        }
    }

    @Test
    void switchesTakeAValueOrNone() {
        String file = folder.resolve("copy.sqlite").toString();
        for (String quiet : List.of("--verbose=false", "--no-verbose")) {
            assertThat(run("-o", file, quiet)).isEqualTo(new Run(0, "", ""));
        }
        assertThat(run("-o", file, "--reset", "false", "--verbose").err()).contains("after 0 changes");
        assertThat(run("-o", file, "-r").err()).contains("after 2 changes").doesNotContain("debug");
        environment.put("DEBUG", "couchwarehouse");
        assertThat(run("-o", file, "--reset", "true").err()).contains("debug: wrote 2 changes");
    }

    @Test
    void aTransformFileRunsBeforeTheSplitAndMayNotChangeUnnoticed() throws IOException {
        Path file = folder.resolve("copy.sqlite");
        String code =
                "const f = (doc) => {\n doc.kind = `k${doc.n}`\n return doc.hide ? null : doc\n}\nmodule.exports = f\n";
        Path script = Files.writeString(folder.resolve("transform.js"), code);
        run("-o", file.toString(), "-s", "kind", "-t", script.toString()).succeeded();

        database.put("{\"_id\":\"a\",\"n\":2}", "{\"_id\":\"b\",\"hide\":true}");
        environment.put(
                "COUCH_TRANSFORM",
                Files.writeString(script, "\uFEFF" + code.replace("\n", "\r\n")).toString());
        run("-o", file.toString(), "-s", "kind").succeeded();
        assertThat(Run.rows(file, database, "SELECT id, kind FROM {t}_k1 UNION ALL SELECT id, kind FROM {t}_k2"))
                .containsExactly("a|k2");

        Files.writeString(script, "module.exports = (doc) => {");
        run("-o", file.toString(), "--reset").failedWith(ExitCode.USAGE, "transform.js");
        Files.writeString(script, "module.exports = (doc) =>\n doc.name.trim()");
        run("-o", file.toString(), "-s", "kind").failedWith(ExitCode.REFUSED, "made with another transform option");
        run("-o", file.toString(), "--reset").failedWith(ExitCode.DOCUMENT, "line 2");
    }

    @Test
    void anUnknownTypeIsNotTakenForSqlite() {
        run("-dt", "oracle").failedWith(ExitCode.USAGE, "sqlite, postgresql, mysql or elasticsearch");
        run("-dt", "mysql", "-o", "copy.sqlite")
                .failedWith(ExitCode.USAGE, "is not the address of a database of the type mysql. See --output.");
        for (String address : List.of(
                "mysql2://u:hunter2@127.0.0.1/db", "sqlite://u:hunter2@127.0.0.1/db", "u:hunter2@127.0.0.1/db")) {
            run("-o", address).failedWith(ExitCode.USAGE, "address");
        }
    }

    @Test
    void helpVersionAndCompletionNeedNoServer() {
        assertThat(Run.of("--help").out()).contains("--databaseType", "Examples:", "Exit codes:", "completion");
        assertThat(Run.of("--version").out()).startsWith("couchflow ");
        assertThat(Run.of("completion").out()).contains("complete -F", "--databaseType", "postgresql");
    }
}
