// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Passwords;
import io.couchflow.testkit.Postgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One test's connectors, topics and catalog, under names of its own. Afterwards the connectors are deleted, and the
 * worker and the catalog are searched for secrets.
 */
final class Deployment implements AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    /** The trace of a task of Debezium's whose column another session added first. */
    static final Pattern LOST_RACE = Pattern.compile("column \\S+ of relation \\S+ already exists");

    private static final Map<String, String> ROW_CONVERTERS = Map.of(
            "key.converter", "org.apache.kafka.connect.json.JsonConverter",
            "value.converter", "org.apache.kafka.connect.json.JsonConverter");
    /** The payload that writes to PostgreSQL. */
    private static final String SINK = System.getProperty("pipeline.sink", "postgresql-sink");

    private static final AtomicInteger COUNT = new AtomicInteger();

    final ConnectWorker worker;
    /** What this test's topics and tables begin with. */
    final String prefix = "t" + COUNT.incrementAndGet() + "_";

    final String catalogTopic = "catalog_" + prefix;

    private final List<String> connectors = new ArrayList<>();

    Deployment() {
        this(SINK.startsWith("confluent-") ? Workers.withEveryStockSink() : Workers.shared());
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

    /** The shipped sink, whose consumer group has its database's name. */
    Map<String, String> couchDbSink(String topic, CouchDbClient server, Database db) {
        Map<String, String> config = Project.config("couchdb-sink");
        config.put("topics", topic);
        config.put("couchdb.url", server.url());
        config.put("couchdb.username", server.username());
        config.put("couchdb.password", server.password());
        config.put("couchdb.database", db.name());
        config.put("consumer.override.group.id", db.name());
        config.put("errors.deadletterqueue.topic.name", "dead_" + db.name());
        return config;
    }

    /** The shipped sink, with this test's addresses, names and secrets. */
    Map<String, String> postgresqlSink(String jdbcUrl) {
        return postgresqlSink(SINK, jdbcUrl);
    }

    Map<String, String> postgresqlSink(String payload, String jdbcUrl) {
        Map<String, String> config = Project.config(payload);
        config.put("connection.url", jdbcUrl);
        List.of("connection.user", "connection.username")
                .forEach(user -> config.replace(user, Postgres.shared().username()));
        config.put("connection.password", Postgres.shared().password());
        config.put("topics.regex", prefix + ".*");
        config.putAll(catalog("transforms.flatten."));
        return config;
    }

    /** Adds FlattenDocument to a source, behind the given transforms, and moves the source's split there. */
    void flattenAtSource(Map<String, String> source, String... before) {
        source.put("transforms", String.join(",", ObjectArrays.concat(before, "flatten")));
        source.put("transforms.flatten.type", "io.couchflow.smt.FlattenDocument");
        source.put("transforms.flatten.split.field", source.remove("split.field"));
        source.keySet().removeIf(name -> name.startsWith("catalog."));
        source.putAll(catalog("transforms.flatten."));
        source.putAll(ROW_CONVERTERS);
    }

    /** The shipped sink, for topics that hold rows already. */
    Map<String, String> postgresqlSinkOfRows(String jdbcUrl) {
        Map<String, String> config = postgresqlSink(jdbcUrl);
        config.keySet().removeIf(name -> name.startsWith("transforms"));
        config.putAll(ROW_CONVERTERS);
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
        Project.checkOnLoopback(config.toString());
        String name = prefix + connectors.size();
        worker.deploy(name, config);
        connectors.add(name);
        return name;
    }

    /** A request to a path below {@code /connectors/}, which is repeated while the worker rebalances. */
    ConnectWorker.Response request(String method, String path, Object body) {
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() -> worker.request(method, "/connectors/" + path, body), response -> response.status() != 409);
    }

    /** Returns once the connector has no tasks left. */
    void stop(String name) {
        request("PUT", name + "/stop", null);
        await().atMost(PATIENCE)
                .until(() -> status(name).findValuesAsText("state").equals(List.of("STOPPED")));
    }

    void resume(String name) {
        request("PUT", name + "/resume", null);
        worker.awaitRunning(name);
    }

    /** Waits until a connector's first task has logged the text. */
    void awaitLog(String name, String text) {
        eventually(() -> assertThat(worker.log().lines().filter(line -> line.contains("[" + name + "|task-0]")))
                .anyMatch(line -> line.contains(text)));
    }

    /** The stored offsets, as the REST API lists them. */
    JsonNode offsets(String name) {
        return request("GET", name + "/offsets", null).body().path("offsets");
    }

    JsonNode status(String name) {
        return request("GET", name + "/status", null).body();
    }

    /** The worker's whole answer to a request to validate. */
    JsonNode validate(Map<String, String> config) {
        Project.checkOnLoopback(config.toString());
        Map<String, String> named = new HashMap<>(config);
        named.put("name", prefix);
        return worker.request("PUT", "/connector-plugins/" + config.get("connector.class") + "/config/validate", named)
                .body();
    }

    /** Runs a subcommand on a sink's target, with this test's catalog. */
    CommandRun couchflow(String output, String... command) {
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.addAll(List.of("--output", output, "--catalog-topic", catalogTopic));
        arguments.addAll(List.of("--catalog-servers", Kafka.shared().bootstrapServers()));
        return CommandRun.of(arguments);
    }

    /** Waits for the assertion to hold. Gives up at once, with the trace, if a connector has failed. */
    void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(300))
                .failFast(this::checkConnectors)
                .untilAsserted(assertion);
    }

    private void checkConnectors() {
        for (String name : connectors) {
            for (JsonNode failed : status(name).findParents("trace")) {
                throw new AssertionError(
                        name + " failed: " + failed.get("trace").asText());
            }
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        connectors.forEach(worker::delete);
        worker.checkForPasswords();
        Passwords.checkAbsent("The catalog", Topics.text(Kafka.shared(), catalogTopic));
    }
}
