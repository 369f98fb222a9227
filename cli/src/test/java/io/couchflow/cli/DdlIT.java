// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Elasticsearch;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DdlIT {
    private final Database db = CouchDb.shared()
            .createDatabase("ddl-" + UUID.randomUUID().toString().substring(0, 8), 1);
    private final String table = "couch_" + db.name().replace("-", "");
    private final List<String> sample = List.of("--url", CouchDb.shared().urlWithCredentials(), "--db", db.name());
    private final List<String> catalog =
            List.of("--catalog-servers", Kafka.shared().bootstrapServers(), "--catalog-topic", "catalog-" + db.name());
    private final List<String> both =
            Stream.concat(sample.stream(), catalog.stream()).toList();

    @BeforeEach
    void fill() {
        db.put("{\"_id\":\"a\",\"type\":\"order\",\"größe\":1}");
        db.put("{\"_id\":\"b\",\"at\":\"2024-02-29\"}");
    }

    private static Run ddl(List<String> from, String... more) {
        return Run.of(Stream.of(List.of("ddl"), from, List.of(more))
                .flatMap(List::stream)
                .toArray(String[]::new));
    }

    private static String printed(List<String> from, String... more) {
        Run run = ddl(from, more);
        run.succeeded();
        return run.out();
    }

    @Test
    void aSampleAloneMakesTablesButNoColumnsThatTheClusterMightNameOtherwise() {
        assertThat(printed(sample, "-dt", "PostgreSQL", "--split", "type", "--sample", "1"))
                .isEqualToNormalizingNewlines("""
                        CREATE TABLE IF NOT EXISTS "%s_order" ("id" TEXT NOT NULL PRIMARY KEY, "rev" TEXT);
                        -- Left to the sink, or made with --catalog-servers: type text, größe number
                        """.formatted(table));
    }

    @Test
    void aSampleIsClaimedInTheCatalog() {
        String claimed = printed(both, "-dt", "mysql");

        assertThat(claimed).contains("utf8mb4_0900_bin", "`größe` DOUBLE, `at` LONGTEXT");
        assertThat(printed(catalog, "-dt", "mysql")).isEqualTo(claimed);
        ddl(catalog, "--topic-prefix", "other_").failedWith("no table of a topic that begins with \"other_\"");
    }

    @Test
    void applyingMakesOnlyWhatIsMissing(@TempDir Path folder) {
        List<String> targets = List.of(
                folder.resolve("copy.sqlite").toString(),
                Postgres.shared().withCredentials(Postgres.shared().createDatabase()),
                MySql.shared().withCredentials(MySql.shared().createDatabase()));
        for (String target : targets) {
            assertThat(printed(both, "--apply", "-o", target)).startsWith("CREATE TABLE");
        }
        db.put("{\"_id\":\"c\",\"order\":true}");
        for (String target : targets) {
            assertThat(printed(both, "--apply", "-o", target))
                    .containsOnlyOnce("ADD COLUMN")
                    .contains("order");
            assertThat(printed(catalog, "--apply", "-o", target)).isEmpty();
        }
    }

    @Test
    void applyingWidensWhatASinkMadeInMySql() throws SQLException {
        String url = MySql.shared().createDatabase();
        try (Connection mysql = MySql.shared().connect(url);
                Statement statement = mysql.createStatement()) {
            statement.execute("CREATE TABLE " + table + " (id VARBINARY(1024) PRIMARY KEY, rev TEXT, type TEXT)");
            statement.execute("INSERT INTO " + table + " (id) VALUES ('a'), ('A'), ('á'), ('a ')");

            printed(both, "--apply", "-o", MySql.shared().withCredentials(url));

            statement.execute("UPDATE " + table + " SET type = repeat('x', 70000) WHERE id = 'á'");
            try (ResultSet row = statement.executeQuery("SELECT id FROM " + table + " WHERE length(type) = 70000")) {
                assertThat(row.next()).isTrue();
                assertThat(row.getObject(1)).isEqualTo("á");
                assertThat(row.next()).isFalse();
            }
        }
    }

    @Test
    void applyingGoesOnWhenASinkMakesTheTableFirst() throws SQLException {
        String url = Postgres.shared().createDatabase();
        try (Connection sink = Postgres.shared().connect(url)) {
            sink.setAutoCommit(false);
            Run.rows(sink, "CREATE TABLE " + table + " (id TEXT PRIMARY KEY, rev TEXT, type TEXT)");

            CompletableFuture<String> said =
                    applyUntilBlocked(Postgres.shared(), url, "pg_stat_activity WHERE wait_event_type = 'Lock'");
            sink.commit();

            assertThat(said.join()).startsWith("ALTER TABLE").contains("größe").doesNotContain("\"type\"");
        }
    }

    @Test
    void applyingGoesOnWhenASinkAddsAColumnFirst() throws SQLException {
        String url = MySql.shared().createDatabase();
        try (Connection sink = MySql.shared().connect(url)) {
            Run.rows(sink, "CREATE TABLE " + table + " (id VARBINARY(1024) PRIMARY KEY, rev TEXT)");
            Run.rows(sink, "LOCK TABLES " + table + " WRITE");

            CompletableFuture<String> said = applyUntilBlocked(
                    MySql.shared(), url, "information_schema.processlist WHERE state LIKE '%metadata lock'");
            Run.rows(sink, "ALTER TABLE " + table + " ADD COLUMN type TEXT");
            Run.rows(sink, "UNLOCK TABLES");

            assertThat(said.join()).contains("ADD COLUMN `größe`", "MODIFY `type` LONGTEXT");
        }
    }

    /** Returns once the command has read the table, and its statement waits for a lock. */
    private CompletableFuture<String> applyUntilBlocked(TestSqlServer server, String url, String waitingSessions)
            throws SQLException {
        CompletableFuture<String> said =
                CompletableFuture.supplyAsync(() -> printed(both, "--apply", "-o", server.withCredentials(url)));
        try (Connection watcher = server.connect(url)) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> said.isDone()
                            || !Run.rows(watcher, "SELECT 1 FROM " + waitingSessions)
                                    .isEmpty());
        }
        return said;
    }

    @Test
    void aStatementThatTheTargetRefusesIsNotRepeated() throws SQLException {
        String url = MySql.shared().createDatabase();
        try (Connection mysql = MySql.shared().connect(url)) {
            Run.rows(mysql, "CREATE VIEW " + table + " AS SELECT 'a' AS id");
        }

        ddl(both, "--apply", "-o", MySql.shared().withCredentials(url)).failedWith("is not BASE TABLE");
    }

    @Test
    void indexTemplatesStopGuessesAndKeepDeclaredTypes() {
        Elasticsearch server = Elasticsearch.shared();
        printed(both, "--set", "columns=at:date", "--apply", "-o", server.url());
        for (String index : List.of(table, table + "_later")) {
            server.request("PUT", "/" + index + "/_doc/a", Map.of("at", "2024-02-29", "on", "2024-02-29", "n", 0.1));
            JsonNode fields =
                    server.request("GET", "/" + index + "/_mapping", null).findValue("properties");

            assertThat(Stream.of("at", "on", "n")
                            .map(name -> fields.path(name).path("type").asText()))
                    .containsExactly(index.equals(table) ? "date" : "text", "text", "double");
        }
        assertThat(printed(List.of(), "-dt", "elasticsearch"))
                .startsWith("PUT /_index_template/couchflow-prefix-couch_")
                .hasLineCount(2);
    }

    @Test
    void bigQueryGetsAsciiNamesAndAViewOfTheLatestState() {
        assertThat(printed(both, "-dt", "bigquery", "--dataset", "my-project.copy"))
                .contains("`my-project.copy." + table + "` (", "`grosse` FLOAT64", table + "__latest`")
                .contains("OVER (PARTITION BY id ORDER BY _sequence DESC) = 1 AND NOT _deleted");
        assertThat(printed(List.of(), "-dt", "pubsub"))
                .contains("data STRING", "OVER (PARTITION BY topic, id ORDER BY sequence DESC) = 1 AND NOT deleted");
    }

    @Test
    void mistakesAreNamed() {
        ddl(List.of(), "-dt", "mysql").failedWith("--catalog-servers");
        ddl(sample, "--sample", "0").failedWith("--sample must be at least 1");
        ddl(sample, "-dt", "bigquery", "--apply").failedWith("only printed");
        ddl(List.of(), "-dt", "pubsub", "--dataset", "a`; DROP").failedWith("--dataset");
        ddl(List.of(), "-dt", "elasticsearch", "--topic-prefix", "*").failedWith("--topic-prefix takes");
        ddl(List.of(), "-dt", "elasticsearch", "--topic-prefix", "").failedWith("name the tables");
    }
}
