// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static io.couchflow.it.TroubledCluster.MONITORING;
import static io.couchflow.it.WatchedCluster.GATEWAY;
import static io.couchflow.it.WatchedCluster.REAL_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Stopwatch;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.Firefox;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.Prometheus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What a user sees on the status page while real servers fail and return. With {@code -Dcouchflow.slow=true} the workers
 * commit once a minute, each fault must show within 90 s, and Prometheus must agree.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VerdictIT {
    private static final int LATE = Order.DEFAULT + 1;
    private static final Duration PROMISED = Duration.ofSeconds(90);

    @AutoClose
    private static WatchedCluster cluster;

    @AutoClose
    private static StatusRun web;

    @AutoClose
    private static Firefox browser;

    @AutoClose
    private static Prometheus prometheus;

    @BeforeAll
    static void start() throws IOException {
        cluster = new WatchedCluster();
        web = REAL_TIME
                ? new StatusRun(cluster.workers.get(0), "--web", "--port=0", "--json")
                : new StatusRun(
                        cluster.workers.get(0),
                        "--web",
                        "--port=0",
                        "--json",
                        "--interval=500ms",
                        "--commit-interval=3s");
        if (REAL_TIME) {
            String targets = String.join(
                    "\", \"",
                    cluster.exporters.stream()
                            .map(exporter -> exporter.address())
                            .toList());
            prometheus = Prometheus.start(Map.of(
                    "prometheus.yml",
                    Files.readString(MONITORING.resolve("prometheus.yml")).replace("connect:9404", targets),
                    "alerts.yml",
                    Files.readString(MONITORING.resolve("alerts.yml"))));
        }
        browser = Firefox.start();
        eventually(() -> assertThat(web.output()).contains("The status page is at"));
        browser.open(web.output().replaceFirst("(?s).*The status page is at (\\S+).*", "$1"));
    }

    @BeforeEach
    void allIsUpToDate() {
        eventually(() -> {
            assertThat(browser.texts("li .pill")).hasSize(6).containsOnly("up to date");
            assertThat(browser.texts("#summary")).containsExactly("up to date");
        });
        assertThat(health()).isEqualTo(200);
    }

    @Test
    @Order(0)
    void aQuietPipelineStaysGreenOnEitherWorkerAndWatchingItLogsLittle() {
        // A transaction's records and markers have offsets that no sink will commit.
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cluster.kafka.bootstrapServers(), "transactional.id", "aborted");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(new ProducerRecord<>("couch_quiet", "x", "{}"));
            producer.flush();
            producer.abortTransaction();
        }
        assertThat(browser.texts("section > header").get(0))
                .matches(
                        "couchdb, gateway <i> → postgresql up to date The data in the target is at most \\d+ s old\\.");
        assertThat(browser.texts(".tasks"))
                .map(text -> text.replaceFirst(".* on ", "http://"))
                .containsAll(cluster.workers.stream().map(ConnectWorker::url).toList());
        for (ConnectWorker worker : cluster.workers) {
            try (StatusRun watch = new StatusRun(worker, "--watch", "--json", "--interval=100ms")) {
                eventually(() ->
                        assertThat(watch.connector("postgresql").path("behind")).hasToString("0"));
                long looksBefore = looks(watch);
                long looks = looksBefore + looks(web);
                long lines = worker.log().lines().count();
                eventually(() -> assertThat(looks(watch)).isGreaterThan(looksBefore + 5));
                double each = (worker.log().lines().count() - lines) / 3.0 / (looks(watch) + looks(web) - looks);
                System.out.printf("The worker logged %.1f lines for each connector at each look.%n", each);
                assertThat(each).isLessThan(10);
                assertThat(watch.output().lines().skip(looksBefore))
                        .noneMatch(line -> line.matches(".*(STALLED|UNKNOWN|CATCHING).*"));
            }
        }
        browser.screenshot(Path.of("target/status-green.png"));
        assertThat(browser.errors()).isEmpty();
        assertThat(browser.html()).doesNotContain("<i>", "NaN", "undefined", cluster.couch.password());
    }

    @Test
    void aFrozenCouchDbIsUnreachableWhileTextIsSelected() {
        browser.click(row("shop") + "summary");
        browser.click(row("shop") + "code");
        cluster.couch.freeze();
        try {
            turns(
                    "a frozen CouchDB",
                    "couchdb",
                    "unreachable",
                    cluster.couch.url().split("/", -1)[2],
                    "Start that server");
            assertThat(browser.texts(row("shop") + ".lag").get(0)).matches("0 behind, \\d+ s ago");
            assertThat(browser.run("return getSelection().toString()").asText()).contains("-g1AAAA");
            alertAgrees("unreachable", "connector='couchdb'");
        } finally {
            cluster.couch.thaw();
        }
        turnsBack();
    }

    @Test
    void aLockedTableStallsItsSink() throws SQLException {
        try (Connection session = Postgres.shared().connect(cluster.jdbcUrl);
                Statement statement = session.createStatement()) {
            session.setAutoCommit(false);
            statement.execute("LOCK TABLE couch_shop");
            cluster.shop.put("{\"_id\":\"a\",\"n\":2}");
            turns("a locked table", "postgresql", "stalled", cluster.jdbcUrl.split("/", -1)[2], "locks a table");
            assertThat(browser.texts(card("postgresql") + "li").get(0))
                    .startsWith("couch_shop-0")
                    .contains("1 behind");
            browser.screenshot(Path.of("target/status.png"));
            try (StatusRun once = new StatusRun(cluster.workers.get(1), "--commit-interval=1s")) {
                assertThat(once.exitCode()).isEqualTo(8);
                assertThat(once.output()).contains("postgresql  STALLED");
            }
            alertAgrees("stalled", "connector='postgresql'");
        }
        turnsBack();
    }

    @Test
    void aDroppedDatabaseIsNamedOnAPhoneWhileTheOtherStaysGreen() {
        browser.setWidth(390);
        Runnable restore = cluster.couch.dropWithBackup(cluster.quiet);
        turns("a dropped database", "couchdb", "unreachable", "\"quiet\" does not exist", "127.0.0.1:", "Restore it");
        assertThat(browser.texts(card("couchdb") + "li .pill")).containsExactly("unreachable", "up to date");
        assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
                .isLessThanOrEqualTo(390);
        browser.screenshot(Path.of("target/status-phone.png"));
        alertAgrees("unreachable", "database='quiet'");
        browser.setWidth(1200);
        restore.run();
        turnsBack();
    }

    @Test
    void aGatewayThatIsOfflineIsUnreachable() {
        cluster.gateway.command("_offline");
        turns("an offline gateway", GATEWAY, "unreachable", "503");
        cluster.gateway.command("_online");
        turnsBack();
    }

    @Test
    @Order(LATE)
    void aFrozenBrokerIsUnreachable() {
        cluster.kafka.freeze();
        try {
            turns(
                    "a frozen broker",
                    "postgresql",
                    "unreachable",
                    cluster.kafka.bootstrapServers(),
                    "Start the brokers");
            alertAgrees("unreachable", "alertname='CouchflowWorkerDown'");
        } finally {
            cluster.kafka.thaw();
        }
        turnsBack();
    }

    @Test
    @Order(LATE + 1)
    void aDatabaseThatIsCreatedAgainIsNotMeasuredFromTheOldOnesOffsetAndADeadWorkerLeavesOldFigures() {
        cluster.quiet.drop();
        cluster.couch
                .createDatabase("quiet", 1)
                .put(IntStream.range(0, 5)
                        .mapToObj("{\"_id\":\"%d\"}"::formatted)
                        .toList());
        eventually(() -> assertThat(browser.texts(card("couchdb")).get(0))
                .contains("was deleted and created again", "couchflow reload --connect")
                .doesNotContain("does not exist"));
        assertThat(browser.texts(row("quiet") + ".lag").get(0)).matches("0 behind, \\d+ s ago");

        cluster.workers.get(0).kill();
        eventually(() -> assertThat(browser.texts("#outdated").get(0))
                .matches("The worker cannot be asked\\. These figures are \\d+ s old\\."));
        assertThat(browser.texts(".good")).isEmpty();
        assertThat(browser.texts("main > .cause").get(0))
                .contains(cluster.workers.get(0).url(), "Start that worker");
        assertThat(health()).isEqualTo(503);
    }

    private static void turns(String fault, String connector, String verdict, String... explanation) {
        Stopwatch watch = Stopwatch.createStarted();
        within(PROMISED, () -> {
            assertThat(browser.texts("#summary, " + card(connector) + "> header .pill"))
                    .containsExactly(verdict, verdict);
            assertThat(browser.texts(card(connector) + "> .cause").get(0)).contains(explanation);
        });
        System.out.printf("The verdict turned %s after %s.%n", watch, fault);
        assertThat(health()).isEqualTo(503);
    }

    private void turnsBack() {
        Stopwatch watch = Stopwatch.createStarted();
        allIsUpToDate();
        System.out.printf("It turned back after %s.%n", watch);
    }

    private static void alertAgrees(String verdict, String labels) {
        if (REAL_TIME) {
            eventually(() -> assertThat(prometheus.query("ALERTS{verdict='" + verdict + "', " + labels + "}"))
                    .isNotEmpty());
        }
    }

    private static int health() {
        return browser.run("return fetch('health').then(response => response.status)")
                .asInt();
    }

    private static long looks(StatusRun run) {
        return run.output().lines().count();
    }

    private static String card(String connector) {
        return "article[data-key='" + connector + "'] ";
    }

    private static String row(String database) {
        return "li[data-key='" + database + "'] ";
    }

    private static void eventually(ThrowingRunnable assertion) {
        within(PROMISED.multipliedBy(2), assertion);
    }

    private static void within(Duration limit, ThrowingRunnable assertion) {
        await().atMost(limit)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(REAL_TIME ? 1000 : 250))
                .untilAsserted(assertion);
    }
}
