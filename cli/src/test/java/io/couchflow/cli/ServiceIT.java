// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.cli.console.Console;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.Prometheus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A copy that runs from a config file with a port, through faults of real servers. */
class ServiceIT {
    private static final Path MONITORING = Path.of("../monitoring");

    /** Within which a fault must show. */
    private static final Duration LIMIT = Duration.ofSeconds(90);

    @AutoClose
    private final CouchDb server = CouchDb.start();

    private final Database shop = server.createDatabase();
    private final Database other = server.createDatabase();
    private final HttpClient http = HttpClient.newHttpClient();
    private final StringWriter out = new StringWriter();
    private final StringWriter log = new StringWriter();

    @TempDir
    private Path folder;

    private Warehouse target;
    private Thread command;
    private URI address;

    @AfterEach
    void stop() throws InterruptedException {
        command.interrupt();
        command.join();
    }

    @Test
    void healthMetricsAndTheLogTellOfEachFault() throws Exception {
        start(Dialect.POSTGRESQL, "couchdb.timeout=2s\nmax.columns=3\n");
        String job = Files.readString(MONITORING.resolve("prometheus.yml"))
                .replace("connect:9404", address.getAuthority())
                .replace("15s", "1s");
        // The alerts' thresholds of minutes are too long to wait for.
        String alerts =
                Files.readString(MONITORING.resolve("alerts.yml")).replaceAll("(seconds_since_poll >) \\d+", "$1 5");
        try (Prometheus prometheus = Prometheus.start(Map.of("prometheus.yml", job, "alerts.yml", alerts))) {
            shop.put("{\"_id\":\"b\",\"n\":\"x\",\"s\":\"y\",\"t\":1}");
            checkMetrics(prometheus);
            provokeFaults(alert -> eventually(
                    () -> assertThat(values(prometheus, "ALERTS{connector='shop', alertname='" + alert + "'}"))
                            .isNotEmpty()));
            eventually(() -> assertThat(values(prometheus, "ALERTS")).isEmpty());
        }
        String table = shop.name();
        assertThat(log.toString().lines()).allMatch(line -> line.matches("\\d{4}-\\S+\\.\\d{3}Z (INFO|WARN)  \\S.*"));
        assertThat(log.toString())
                .containsOnlyOnce("INFO  New table \"" + table + "\".")
                .containsOnlyOnce("INFO  New column \"" + table + ".s\", of the type text.")
                .containsOnlyOnce("WARN  Drifted type: \"n\" also has values of the type text")
                .containsOnlyOnce("_extra");
        assertThat(out.toString()).startsWith("Tables: ");
        assertThat(get("/").body()).contains("<script");
        assertThat(log + get("/status.json").body() + get("/metrics").body())
                .doesNotContain(
                        server.password(), Warehouse.server(Dialect.POSTGRESQL).password());
    }

    /** SQLite waits a minute for a lock before it reports one. */
    @Test
    @EnabledIfSystemProperty(named = "couchflow.slow", matches = "true", disabledReason = "It takes minutes")
    void eachFaultShowsInTimeUnderTheDefaultSettings() throws Exception {
        start(Dialect.SQLITE, "");
        await().during(Duration.ofSeconds(100))
                .atMost(Duration.ofSeconds(110))
                .until(() -> get("/health").statusCode() == 200);
        provokeFaults(alert -> {});
    }

    private void start(Dialect dialect, String settings) throws IOException {
        shop.put("{\"_id\":\"a\",\"n\":1}");
        target = Warehouse.of(dialect, folder);
        Files.writeString(folder.resolve("secrets"), "output=" + target.output());
        Path file = Files.writeString(
                folder.resolve("copy.properties"), settings + """
                url=%s
                couchdb.username=admin
                couchdb.password=${env:SECRET}
                db=%s, %s
                output=${file:secrets:output}
                port=0
                name=shop
                """.formatted(server.url(), shop.name(), other.name()));
        Console console = new Console(new PrintWriter(out), new PrintWriter(log), Map.of("SECRET", server.password()));
        command = new Thread(() -> Main.run(console, "--config", file.toString()));
        command.start();
        eventually(() -> assertThat(log.toString()).contains("Caught up"));
        address = URI.create(log.toString().replaceFirst("(?s).*The status page is at (\\S+).*", "$1"));
        assertThat(address).hasHost("127.0.0.1");
        awaitHealth(200, "UP_TO_DATE");
    }

    private void checkMetrics(Prometheus prometheus) throws IOException {
        String labels = "{connector='shop', task='0', database='" + shop.name() + "'}";
        eventually(() -> assertThat(Map.ofEntries(
                        entry("source_changes_total" + labels, 2.0),
                        entry("source_position" + labels, 2.0),
                        entry("source_seconds_behind" + labels, 0.0),
                        entry("source_task_databases", 2.0),
                        entry("flatten_rows_total", 2.0),
                        entry("flatten_drifted_values_total", 1.0),
                        entry("flatten_overflowed_values_total", 1.0)))
                .allSatisfy((series, value) ->
                        assertThat(values(prometheus, "couchflow_" + series)).containsExactly(value)));
        for (MetricGroup group : List.of(MetricGroup.SOURCE_TASK, MetricGroup.SOURCE, MetricGroup.FLATTEN)) {
            assertThat(group.metrics())
                    .filteredOn(metric -> metric != Metric.SEQ)
                    .map(metric -> ("couchflow_" + group.type() + "_" + metric.attribute()).replace('-', '_'))
                    .allSatisfy(name -> assertThat(values(prometheus, name)).isNotEmpty());
        }
        List<String> queries = new ObjectMapper()
                .readTree(MONITORING.resolve("grafana/dashboard.json").toFile())
                .findValuesAsText("expr");
        eventually(() -> assertThat(queries)
                .filteredOn(query -> !query.matches(".*couchflow_\\w+_sink_.*"))
                .hasSizeGreaterThan(20)
                .map(query -> query.replace("$connector", "shop").replace("$__rate_interval", "1m"))
                .allSatisfy(query -> assertThat(values(prometheus, query)).isNotEmpty()));
    }

    private void provokeFaults(Consumer<String> awaitAlert) throws Exception {
        server.freeze();
        try {
            awaitHealth(503, URI.create(server.url()).getAuthority());
            awaitAlert.accept("CouchflowSourceStalled");
        } finally {
            server.thaw();
        }
        awaitHealth(200, "UP_TO_DATE");

        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(target.dialect() == Dialect.SQLITE ? "BEGIN IMMEDIATE" : "BEGIN; LOCK " + shop.name());
            shop.put("{\"_id\":\"c\"}");
            awaitHealth(503, "STALLED");
            awaitAlert.accept("CouchflowSinkStalled");
        }
        awaitHealth(200, "UP_TO_DATE");
        assertThat(target.rows(shop, "SELECT id FROM {t}")).contains("c");

        // Without its entry in _dbs a database is gone, and with it again it is back as it was.
        String entry = "/_node/_local/_dbs/" + other.name();
        ObjectNode shards = (ObjectNode) server.request("GET", entry, null);
        server.request("DELETE", entry + "?rev=" + shards.remove("_rev").asText(), null);
        awaitHealth(503, "does not exist");
        server.request("PUT", entry, shards);
        awaitHealth(200, "UP_TO_DATE");
    }

    private void awaitHealth(int status, String text) {
        eventually(() -> {
            HttpResponse<String> health = get("/health");
            assertThat(health.statusCode()).as("%s%n%s", health.body(), log).isEqualTo(status);
            assertThat(health.body()).contains(text);
        });
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return http.send(HttpRequest.newBuilder(address.resolve(path)).build(), HttpResponse.BodyHandlers.ofString());
    }

    private static List<Double> values(Prometheus prometheus, String query) {
        return prometheus.query(query).findValues("value").stream()
                .map(sample -> sample.get(1).asDouble())
                .toList();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(LIMIT).pollInterval(Duration.ofMillis(200)).untilAsserted(assertion);
    }
}
