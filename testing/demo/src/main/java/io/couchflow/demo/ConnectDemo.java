// SPDX-License-Identifier: Apache-2.0
package io.couchflow.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import io.couchflow.cli.Main;
import io.couchflow.cli.console.Console;
import io.couchflow.cli.console.ExitCode;
import io.couchflow.plugin.Release;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.StockPlugins;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * {@code couchflow demo --connect}: the compose file's pipeline, as processes on loopback. The test kit stops them when
 * the JVM exits.
 */
final class ConnectDemo {
    private static final Duration STEP = Duration.ofMillis(500);
    private static final int STEPS_PER_LINE = 10;

    private final PrintWriter out;
    private final CouchDb couch = CouchDb.start();
    private final Postgres postgres = Postgres.start();
    private final String jdbcUrl = postgres.createDatabase();
    private final Kafka kafka = Kafka.start();
    private final ConnectWorker worker = ConnectWorker.start(
            kafka,
            List.of(archive("couchdb-source-connector"), archive("flatten-smt"), StockPlugins.debeziumJdbc()),
            Map.of(
                    "config.providers", "env",
                    "config.providers.env.class", "org.apache.kafka.common.config.provider.EnvVarConfigProvider"),
            Map.of("COUCHDB_PASSWORD", couch.password(), "POSTGRES_PASSWORD", postgres.password()));

    private ConnectDemo(PrintWriter out) {
        this.out = out;
    }

    /** Returns only on Ctrl-C, or if the pipeline does not start. */
    static int run(PrintWriter out) {
        CountDownLatch stopping = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(stopping::countDown));
        out.println("Starting CouchDB, PostgreSQL, a Kafka broker and a Connect worker on loopback...");
        try {
            new ConnectDemo(out).follow(stopping);
        } catch (RuntimeException e) {
            // Ctrl-C reaches the servers too, and one of them may be gone before this JVM has begun to exit.
            if (!Uninterruptibles.awaitUninterruptibly(stopping, STEP)) {
                System.err.println("couchflow: " + e.getMessage());
            }
        }
        return ExitCode.FAILED;
    }

    private void follow(CountDownLatch stopping) {
        Shop shop = new Shop(couch.createDatabase("shop", 2));
        String target = jdbcUrl.replace("jdbc:postgresql://", "postgresql://" + postgres.username() + "@");
        int deployed = couchflow("deploy --connect " + worker.url()
                + " --url " + couch.url().replace("://", "://" + couch.username() + "@")
                + " --db shop --split type --output " + target
                + " --bootstrap-servers " + kafka.bootstrapServers());
        if (deployed != ExitCode.OK) {
            throw new IllegalStateException("The deployment failed.");
        }
        out.println("\nThe tables are couch_shop_order, couch_shop_user and so on. To look at them:");
        out.println("  PGPASSWORD=" + postgres.password() + " psql " + target);
        out.println("CouchDB is at " + couch.url() + "/_utils/, for the user " + couch.username()
                + " with the password " + couch.password() + ".");
        out.println("To see a failure on the status page, delete its database:");
        out.println("  curl -X DELETE " + couch.urlWithCredentials() + "/shop");
        Thread page = new Thread(
                () -> couchflow("status --connect " + worker.url() + " --web --port 0 --commit-interval 10s"),
                "status-page");
        page.setDaemon(true);
        page.start();
        while (true) {
            String line = tradeAndCompare(shop);
            // Ctrl-C reaches the servers too, and what fails then is no news.
            if (Uninterruptibles.awaitUninterruptibly(stopping, STEP)) {
                return;
            }
            out.println(line + " Ctrl-C stops everything.");
        }
    }

    /** The demo outlives whatever its user does to the servers. */
    private String tradeAndCompare(Shop shop) {
        try {
            for (int step = 0; step < STEPS_PER_LINE; step++) {
                Uninterruptibles.sleepUninterruptibly(STEP);
                shop.trade();
            }
            try (Connection tables = postgres.connect(jdbcUrl)) {
                return shop.compareWith(tables);
            }
        } catch (SQLException | RuntimeException e) {
            shop.forgetOrders();
            Uninterruptibles.sleepUninterruptibly(STEP.multipliedBy(STEPS_PER_LINE));
            String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            return "The shop is closed for now (" + cause + "). See the status page.";
        }
    }

    private int couchflow(String arguments) {
        out.println("\n$ ./couchflow " + arguments);
        return Main.run(new Console(out, out, Map.of()), arguments.split(" ", -1));
    }

    private static Path archive(String module) {
        return Path.of(
                System.getenv().getOrDefault("COUCHFLOW_CHECKOUT", "."),
                module,
                "target",
                "couchflow-" + module + "-" + Release.VERSION + ".zip");
    }
}
