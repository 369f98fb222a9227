// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.CatalogTopic;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.Flattener;
import io.couchflow.tables.flatten.RowKey;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test plays the sink: it adds tables and columns some time after the catalog has them. */
class ViewsCommandIT {
    private final String servers = Kafka.shared().bootstrapServers();
    private final String topic = "catalog-" + UUID.randomUUID();

    @AutoClose
    private final Catalog catalog =
            new CatalogTopic(topic, Map.of("bootstrap.servers", servers, "compression.type", "zstd")).open();

    @TempDir
    private Path folder;

    private Warehouse warehouse;

    @AutoClose
    private Connection sink;

    @BeforeEach
    void writeOneRow() throws SQLException {
        warehouse = Warehouse.of(Dialect.POSTGRESQL, folder);
        sink = Postgres.shared().connect(warehouse.jdbcUrl());
        claim("{\"tags\":[\"p\"]}");
        execute("CREATE TABLE couch_shop (id TEXT PRIMARY KEY, rev TEXT, tags TEXT)");
        execute("INSERT INTO couch_shop VALUES ('a', '1', '[\"p\"]')");
    }

    @Test
    void followsTheCatalogAndTheSinkThroughALostConnection() throws Exception {
        Thread following = new Thread(() -> views());
        following.start();
        try {
            awaitRows("a|1|0|p");
            execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    + " WHERE datname = current_database() AND pid <> pg_backend_pid()");
            claim("{\"tags\":[1],\"name\":\"x\"}");
            awaitRows("a|1|0|p|null");
            execute("ALTER TABLE couch_shop ADD COLUMN name TEXT DEFAULT 'x'");
            awaitRows("a|1|0|p|null|x");
        } finally {
            following.interrupt();
            following.join();
        }
    }

    @Test
    void makesWhatItCanAndThenReportsMistakes() throws IOException {
        Path file = Files.writeString(folder.resolve("m.json"), """
                {"tables": {"tagged": {"member": "tags",
                                       "rename": {"tag": "label"}}}}""");
        Run run = views("--once", "--metaschema", file.toString());
        run.failedWith(ExitCode.USAGE, "The nearest is \"tags\"");
        assertThat(run.err()).contains("m.json:2:");
        assertThat(run.out().lines())
                .containsExactly("Made couch_shop_tagged", "Made couch_shop_tagged_x_tags", "Made couch_shop_x_tags");
        assertThat(views("--once").out().lines())
                .containsExactly("Dropped couch_shop_tagged", "Dropped couch_shop_tagged_x_tags");
        assertThat(catalog.table(Route.of("couch_shop", "tagged")).name()).startsWith("couch_shop_tagged_");
    }

    @Test
    void printsSqlWithSettingsFromAFile() throws Exception {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "catalog.bootstrap.servers=" + servers + "\ntopic=" + topic);
        Run run = Run.of("views", "--catalog-config", file.toString(), "--print", "-dt", "postgresql");
        run.succeeded();
        execute(run.out());
        assertThat(rows()).containsExactly("a|1|0|p");
    }

    @Test
    void namesAWrongOption() throws IOException {
        Path jaas = Files.writeString(folder.resolve("client.properties"), """
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required password=a hunter2;
                """);
        views("--once", "--catalog-config", jaas.toString()).failedWith("sasl.jaas.config is not valid");
        views("--once", "--topic", "shop").failedWith("The nearest is \"couch_shop\"");
        Run.of("views", "--print", "--catalog-servers", servers, "--catalog-topic", "missing")
                .failedWith("does not exist. Check catalog.topic");
        Run.of("views", "--print").failedWith("--catalog-servers");
        Run.of("views", "--output", folder.resolve("none.sqlite").toString()).failedWith("There is no");
    }

    private Run views(String... more) {
        Stream<String> usual = Stream.of(
                "views", "--catalog-servers", servers, "--catalog-topic", topic, "--output", warehouse.output());
        return Run.of(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    private void claim(String json) {
        byte[] document = json.getBytes(UTF_8);
        new Flattener(catalog, ColumnRules.DEFAULT)
                .flatten(catalog.table(Route.of("couch_shop", null)), RowKey.of("a"), document);
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = sink.createStatement()) {
            statement.execute(sql);
        }
    }

    private List<String> rows() throws SQLException {
        return Run.rows(sink, "SELECT * FROM couch_shop_x_tags");
    }

    private void awaitRows(String row) {
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(rows()).containsExactly(row));
    }
}
