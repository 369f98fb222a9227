// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static io.couchflow.it.TroubledCluster.FAILED;
import static io.couchflow.it.TroubledCluster.MONITORING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.metrics.Metric;
import io.couchflow.metrics.MetricGroup;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.Prometheus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Everything that watches a cluster, against one real worker. The last tests change that worker. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MonitoringIT {
    private static final int LATE = Order.DEFAULT + 1;

    @AutoClose
    private static TroubledCluster cluster;

    @AutoClose
    private static Prometheus prometheus;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        cluster = new TroubledCluster(folder);
        String config = Files.readString(MONITORING.resolve("prometheus.yml"))
                .replace("connect:9404", cluster.exporter.address())
                .replace("15s", "2s");
        prometheus = Prometheus.start(
                Map.of("prometheus.yml", config, "alerts.yml", Files.readString(MONITORING.resolve("alerts.yml"))));
    }

    @Test
    void everyMetricReachesPrometheusWithItsValue() {
        String shop = "{connector='shop', task='0', database='" + cluster.shop.name() + "'}";
        Map<String, Double> expected = Map.ofEntries(
                entry("source_position" + shop, 4.0),
                entry("source_changes_total" + shop, 3.0),
                entry("source_deletes_total" + shop, 1.0),
                entry("source_changes_pending" + shop, 0.0),
                entry("source_seconds_behind" + shop, 0.0),
                entry("source_changes_pending{connector='lagging'}", 1.0),
                entry("source_task_databases{connector='shop'}", 1.0),
                entry("couchbase_sink_writes_total{connector='couchbase'}", 2.0),
                entry("couchbase_sink_expired_records_total{connector='couchbase'}", 1.0),
                entry("couchbase_sink_failed_records_total{connector='couchbase'}", 1.0),
                entry("couchbase_sink_writes_in_flight{connector='stuck'}", 1.0),
                entry("couchdb_sink_writes_total{connector='couchdb'}", 2.0),
                entry("couchdb_sink_unchanged_records_total{connector='couchdb'}", 1.0),
                entry("couchdb_sink_failed_records_total{connector='couchdb'}", 1.0),
                entry("flatten_tables{connector='postgresql'}", 1.0),
                entry("flatten_columns{connector='postgresql'}", 5.0),
                entry("flatten_overflowed_values_total{connector='postgresql'}", 2.0),
                entry("flatten_rows_total{connector='postgresql'}", 2.0),
                entry("flatten_drifted_values_total{connector='postgresql'}", 1.0));
        eventually(() -> assertThat(expected)
                .allSatisfy((series, value) ->
                        assertThat(values("couchflow_" + series)).containsExactly(value)));
        cluster.exporter.checkForPasswords();
        for (MetricGroup group : MetricGroup.values()) {
            eventually(() -> assertThat(group.metrics())
                    .filteredOn(
                            metric -> values(("couchflow_" + group.type() + "_" + metric.attribute()).replace('-', '_'))
                                    .isEmpty())
                    .allMatch(metric -> metric == Metric.SEQ));
        }
        eventually(() -> assertThat(values("couchflow_source_retries_total{connector='stalled'} > 0"))
                .hasSize(1));
    }

    @Test
    void theWorkersOwnRegistryHasTheMetricsToo() {
        eventually(() -> {
            assertThat(values("plugins_changes_total{connector='shop'}")).containsExactly(3.0);
            assertThat(values("plugins_writes_total{connector='couchbase'}")).containsExactly(2.0);
        });
    }

    @Test
    void everyQueryOfTheDashboardHasData() throws IOException {
        List<String> queries = new ObjectMapper()
                .readTree(MONITORING.resolve("grafana/dashboard.json").toFile())
                .findValuesAsText("expr");
        eventually(() -> assertThat(queries)
                .hasSizeGreaterThan(20)
                .allSatisfy(query -> assertThat(values(query.replace("$connector", ".*")
                                .replace("$__rate_interval", "5m")
                                .replace(" or vector(0)", "")))
                        .isNotEmpty()));
    }

    @Test
    void statusMeasuresThroughTheWorkerWhatOnlyItCanReach() {
        try (StatusRun watch =
                new StatusRun(cluster.worker, "--watch", "--json", "--interval=500ms", "--commit-interval=4s")) {
            eventually(() -> assertThat(Stream.of(
                            "shop", "postgresql", "couchbase", "stuck", FAILED, "lagging", "stalled", "doubted"))
                    .map(name -> summary(watch, name))
                    .containsExactly(
                            "RUNNING UP_TO_DATE 0",
                            "RUNNING UP_TO_DATE 0",
                            "RUNNING UP_TO_DATE 0",
                            "RUNNING STALLED " + TroubledCluster.STUCK_RECORDS,
                            "FAILED FAILED 2",
                            "RUNNING STALLED 2",
                            "RUNNING UNREACHABLE null",
                            "RUNNING IN_DOUBT 0"));
            assertThat(watch.output()).contains("\"committed\":\"4-").doesNotContain(secrets());
        }
    }

    @Test
    void oneLookNamesTheCauseAndCanAskKafkaItself() {
        eventually(() -> {
            try (StatusRun once = new StatusRun(
                    cluster.worker,
                    "--commit-interval=1s",
                    "--bootstrap-servers",
                    Kafka.shared().bootstrapServers())) {
                assertThat(once.exitCode()).isEqualTo(1);
                assertThat(once.output())
                        .contains(
                                "Remedy: Mend that, and restart it: curl -X POST",
                                FAILED + "  FAILED  source, 0/1 tasks running, 2 behind",
                                "Cause: The document \"" + TroubledCluster.HOSTILE_ID,
                                "503")
                        .containsPattern("couchbase\\d+-0 +unknown +1,500  ")
                        .doesNotContain(secrets());
            }
        });
    }

    @Test
    @Order(LATE)
    void eachAlertNamesJustTheConnectorInItsTrouble() {
        eventually(() -> assertThat(alerts())
                .containsExactlyInAnyOrder(
                        "CouchflowFailed " + FAILED,
                        "CouchflowSourceStalled stalled",
                        "CouchflowInDoubt doubted",
                        "CouchflowSourceBlocked lagging",
                        "CouchflowSourceLagging lagging",
                        "CouchflowSinkStalled stuck",
                        "CouchflowSinkLagging stuck"));
        assertThat(values("kafka_connect_sink_seconds_since_poll{connector='postgresql'}"))
                .hasSize(1);
        assertThat(prometheus.rules().findValuesAsText("summary"))
                .noneMatch(summary -> summary.contains("error expanding"));
    }

    @Test
    @Order(LATE + 1)
    void aStoppedConnectorLosesItsMetricsAndIsStillMeasured() {
        new Deployment(cluster.worker).stop("shop");
        cluster.shop.put("{\"_id\":\"c\"}", "{\"_id\":\"d\"}", "{\"_id\":\"e\"}");
        try (StatusRun watch = new StatusRun(cluster.worker, "--watch", "--json")) {
            eventually(() -> assertThat(summary(watch, "shop")).isEqualTo("STOPPED PAUSED 3"));
        }
        eventually(() -> assertThat(values("count({__name__=~'couchflow_.*', connector='shop'})"))
                .isEmpty());
        assertThat(cluster.worker.log()).doesNotContain("are not published").doesNotContain(secrets());
    }

    @Test
    @Order(LATE + 2)
    void aWatchOutlivesTheWorkerAndItsAlertGoesOff() {
        try (StatusRun watch = new StatusRun(cluster.worker, "--watch", "--interval", "500ms")) {
            eventually(() -> assertThat(watch.output()).contains("postgresql  UP TO DATE"));
            cluster.worker.kill();
            eventually(() -> assertThat(watch.output()).containsPattern("(?s)(nothing accepts connections.*){2}"));
        }
        eventually(() -> assertThat(alerts()).containsExactly("CouchflowWorkerDown "));
        assertThat(prometheus.rules()).as("each alert has gone off in a test").hasSize(8);
    }

    private static String summary(StatusRun run, String name) throws IOException {
        JsonNode connector = run.connector(name);
        return connector.path("state").asText() + " "
                + connector.at("/verdict/health").asText() + " " + connector.path("behind");
    }

    private static String[] secrets() {
        return new String[] {CouchDb.shared().password(), Postgres.shared().password()};
    }

    private static List<String> alerts() {
        return prometheus.query("count by (alertname, connector) (ALERTS)").findValues("metric").stream()
                .map(labels -> labels.path("alertname").asText() + " "
                        + labels.path("connector").asText())
                .toList();
    }

    private static List<Double> values(String query) {
        return prometheus.query(query).findValues("value").stream()
                .map(sample -> sample.get(1).asDouble())
                .toList();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Deployment.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(assertion);
    }
}
