// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One test's connectors, topics and catalog, under names of its own. The connectors are deleted afterwards. */
final class Deployment implements AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final AtomicInteger COUNT = new AtomicInteger();

    final ConnectWorker worker;
    /** What this test's topics and tables begin with. */
    final String prefix = "t" + COUNT.incrementAndGet() + "_";

    final String catalogTopic = "catalog_" + prefix;

    private final List<String> connectors = new ArrayList<>();

    Deployment() {
        this(Workers.shared());
    }

    Deployment(ConnectWorker worker) {
        this.worker = worker;
    }

    /** The shipped source, with this test's addresses, names and secrets. */
    Map<String, String> couchDbSource(Database db) {
        Map<String, String> config = Project.config("couchdb-source");
        config.put("couchdb.url", CouchDb.shared().url());
        config.put("couchdb.username", CouchDb.shared().username());
        config.put("couchdb.password", CouchDb.shared().password());
        config.put("couchdb.databases", db.name());
        config.put("topic.prefix", prefix);
        config.putAll(catalog(""));
        return config;
    }

    /** The shipped sink, with this test's addresses, names and secrets. */
    Map<String, String> postgresqlSink(String jdbcUrl) {
        Map<String, String> config = Project.config("postgresql-sink");
        config.put("connection.url", jdbcUrl);
        config.put("connection.username", Postgres.shared().username());
        config.put("connection.password", Postgres.shared().password());
        config.put("topics.regex", prefix + ".*");
        config.putAll(catalog("transforms.flatten."));
        return config;
    }

    Map<String, String> catalog(String settingsPrefix) {
        return Map.of(
                settingsPrefix + "catalog.bootstrap.servers",
                Kafka.shared().bootstrapServers(),
                settingsPrefix + "catalog.topic",
                catalogTopic);
    }

    /** Returns the connector's name, without waiting for it to run. */
    String deploy(Map<String, String> config) {
        String name = prefix + connectors.size();
        worker.deploy(name, config);
        connectors.add(name);
        return name;
    }

    /** Waits for the assertion to hold. Gives up at once, with the trace, if a connector has failed. */
    void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE).failFast(this::checkConnectors).untilAsserted(assertion);
    }

    private void checkConnectors() {
        for (String name : connectors) {
            List<String> traces = worker.request("GET", "/connectors/" + name + "/status", null)
                    .body()
                    .findValuesAsText("trace");
            if (!traces.isEmpty()) {
                throw new AssertionError(name + " failed: " + traces.get(0));
            }
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        connectors.forEach(worker::delete);
    }
}
