// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.DelayProxy;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.Postgres;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** The shipped source and PostgreSQL sink on two workers, with a broker and a CouchDB that no other test uses. */
final class CrashSite implements AutoCloseable {
    static final String SOURCE = "couchdb-source";
    static final String SINK = "postgresql-sink";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    /** In a statement, a commit or a rollback, or while the task starts. */
    private static final Pattern LOST_CONNECTION = Pattern.compile("(?i)I/O error occurred|JDBCConnectionException"
            + "|connection (has been closed|is closed|attempt failed)|without JDBC metadata");

    final Kafka kafka = Kafka.start();
    final CouchDb couch = CouchDb.start();
    final List<Database> databases = List.of(couch.createDatabase("north", 2), couch.createDatabase("south", 2));
    final SinkTables tables = new SinkTables();
    final FaultProxy toCouch = FaultProxy.start(couch.url());
    private final URI postgres = URI.create(tables.url.substring("jdbc:".length()));
    final DelayProxy toPostgres = new DelayProxy(postgres.getPort(), Duration.ZERO);
    final List<ConnectWorker> workers =
            Stream.of(1, 2).parallel().map(unused -> startWorker()).toList();

    /** The traces of the tasks that had to be restarted. */
    final List<String> restarts = new CopyOnWriteArrayList<>();

    private final Map<String, Map<String, String>> configs =
            Map.of(SOURCE, Project.config(SOURCE), SINK, Project.config(SINK));
    private int probes;

    CrashSite() {
        configs.get(SOURCE)
                .putAll(Map.of(
                        "couchdb.url", toCouch.url(),
                        "couchdb.databases", "north,south",
                        "catalog.bootstrap.servers", kafka.bootstrapServers()));
        configs.get(SINK)
                .putAll(Map.of(
                        "connection.url", tables.url.replace(":" + postgres.getPort(), ":" + toPostgres.port()),
                        "transforms.flatten.catalog.bootstrap.servers", kafka.bootstrapServers()));
        configs.keySet().forEach(this::rescale);
    }

    private ConnectWorker startWorker() {
        Map<String, String> environment = new HashMap<>();
        environment.put("COUCHDB_PASSWORD", couch.password());
        environment.put("POSTGRES_PASSWORD", Postgres.shared().password());
        return Workers.start(KafkaRelease.NEWEST, kafka, Map.of("group.id", "crash"), environment);
    }

    /** Goes from one task to two, or back, which deals out the databases or topics anew. */
    void rescale(String connector) {
        Map<String, String> config = configs.get(connector);
        config.compute("tasks.max", (name, tasks) -> tasks.equals("1") ? "2" : "1");
        // A worker answers 409 or 500 while the cluster has no leader.
        patiently(connector + " to be configured")
                .until(
                        () -> workers.get(0).request("PUT", "/connectors/" + connector + "/config", config),
                        answer -> answer.status() < 400);
        int parts = 1 + Integer.parseInt(config.get("tasks.max"));
        patiently(connector + " to run")
                .until(() -> status(connector).findValuesAsText("state").equals(Collections.nCopies(parts, "RUNNING")));
    }

    /** The worker that has one of the source's tasks. */
    ConnectWorker workerOfSourceTask(int choice) {
        List<String> addresses = patiently("the source to have tasks")
                .until(() -> status(SOURCE).path("tasks").findValuesAsText("worker_id"), found -> !found.isEmpty());
        String address = addresses.get(choice % addresses.size());
        return workers.get(workers.get(0).url().endsWith(address) ? 0 : 1);
    }

    /** Returns once a new write to each database has reached PostgreSQL. */
    void awaitFlow() {
        String id = "probe" + ++probes;
        databases.forEach(db -> db.put("{\"_id\":\"" + id + "\"}"));
        patiently(id + " to arrive")
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(() -> tables.has("couch_north", id) && tables.has("couch_south", id));
    }

    /** A wait that looks after the tasks meanwhile. */
    ConditionFactory patiently(String event) {
        return await(event)
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(300))
                .failFast(this::checkTasks);
    }

    /**
     * Restarts a task of Debezium's, as an operator would, if it has lost its connection, or a race to add a column with
     * the task or connection that it took over from. Any other failure ends the test.
     */
    void checkTasks() {
        for (String connector : configs.keySet()) {
            for (JsonNode failed : status(connector).findParents("trace")) {
                String trace = failed.get("trace").asText();
                boolean curable = LOST_CONNECTION.matcher(trace).find()
                        || Deployment.LOST_RACE.matcher(trace).find();
                if (!connector.equals(SINK) || !curable) {
                    throw new AssertionError(connector + " failed: " + trace);
                }
                String path = "/connectors/" + SINK + "/tasks/" + failed.get("id") + "/restart";
                if (workers.get(0).request("POST", path, null).status() < 400) {
                    restarts.add(trace);
                }
            }
        }
    }

    private JsonNode status(String connector) {
        return workers.get(0)
                .request("GET", "/connectors/" + connector + "/status", null)
                .body();
    }

    @Override
    public void close() {
        try (kafka;
                couch;
                toCouch;
                toPostgres;
                ConnectWorker one = workers.get(0);
                ConnectWorker two = workers.get(1)) {
            one.checkForPasswords();
            two.checkForPasswords();
        }
    }
}
