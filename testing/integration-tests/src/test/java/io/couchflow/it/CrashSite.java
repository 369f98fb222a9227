// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.Churn;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.DelayProxy;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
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

/** The shipped source and PostgreSQL sink on two workers, with a broker and a CouchDB cluster that no other test uses. */
final class CrashSite implements LaggingNodes, AutoCloseable {
    static final String SOURCE = "couchdb-source";
    static final String SINK = "postgresql-sink";
    static final String MASK_KEY = "secret-of-the-mask";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    /** In a statement, a commit or a rollback, or while the task starts. */
    private static final Pattern LOST_CONNECTION = Pattern.compile("(?i)I/O error occurred|JDBCConnectionException"
            + "|connection (has been closed|is closed|attempt failed)|without JDBC metadata");

    private final RunOutput output = new RunOutput(Path.of("target", "crash-output"));
    final Kafka kafka = Kafka.start();
    private final CouchDbCluster couch = CouchDbCluster.start();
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
    private final ClusterWrites writes;
    /** The worker that is asked, which is never a frozen one. */
    private ConnectWorker awake = workers.get(0);

    private int probes;

    CrashSite(long seed) throws IOException {
        writes = new ClusterWrites(seed);
        burst();
        configs.get(SOURCE)
                .putAll(Map.of(
                        "couchdb.url",
                        toCouch.url(),
                        "couchdb.databases",
                        "north,south",
                        "mask",
                        Churn.SECRET_FIELD,
                        "mask.key",
                        "${env:COUCHFLOW_MASK_KEY}",
                        "catalog.bootstrap.servers",
                        kafka.bootstrapServers()));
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
        environment.put("COUCHFLOW_MASK_KEY", MASK_KEY);
        Map<String, String> settings = new HashMap<>(Workers.shippedFencing());
        settings.put("group.id", "crash");
        return Workers.start(KafkaRelease.NEWEST, kafka, settings, environment);
    }

    /** Goes from one task to two, or back, which deals out the databases or topics anew. */
    void rescale(String connector) {
        Map<String, String> config = configs.get(connector);
        config.compute("tasks.max", (name, tasks) -> tasks.equals("1") ? "2" : "1");
        change(connector, "config", config);
        awaitRunning(connector);
    }

    void change(String connector, String what, Object body) {
        // A worker answers 409 or 500 while the cluster has no leader.
        patiently(connector + " to take its " + what)
                .until(
                        () -> awake.request("PUT", "/connectors/" + connector + "/" + what, body),
                        answer -> answer.status() < 400);
    }

    void awaitRunning(String connector) {
        int parts = 1 + Integer.parseInt(configs.get(connector).get("tasks.max"));
        patiently(connector + " to run").until(() -> states(connector).equals(Collections.nCopies(parts, "RUNNING")));
    }

    /** The connector's, and then its tasks'. */
    List<String> states(String connector) {
        return status(connector).findValuesAsText("state");
    }

    void freeze(ConnectWorker worker) {
        awake = workers.get(1 - workers.indexOf(worker));
        worker.freeze();
    }

    /** The worker that has one of the source's tasks. */
    ConnectWorker workerOfSourceTask(int choice) {
        List<String> addresses = patiently("the source to have tasks")
                .until(() -> status(SOURCE).path("tasks").findValuesAsText("worker_id"), found -> !found.isEmpty());
        String address = addresses.get(choice % addresses.size());
        return workers.get(workers.get(0).url().endsWith(address) ? 0 : 1);
    }

    @Override
    public CouchDbCluster cluster() {
        return couch;
    }

    @Override
    public void burst() {
        databases.forEach(writes::burst);
    }

    void purge() {
        databases.forEach(db -> insist(() -> writes.purge(db)));
    }

    void reload() {
        couchflow("reload", "--connect", awake.url(), SOURCE);
    }

    /** Runs the command, which must succeed, and returns what it printed. */
    String couchflow(String... arguments) {
        CommandRun run = CommandRun.of(List.of(arguments));
        output.append("command.log", run.out() + run.err());
        return run.endedWith(0);
    }

    /** Repeats a write that replicas refuse while they disagree, or while one of them starts. */
    void insist(Runnable write) {
        patiently("a write to be taken")
                .ignoreExceptionsInstanceOf(IllegalStateException.class)
                .untilAsserted(write::run);
    }

    String newId() {
        return "probe" + ++probes;
    }

    @Override
    public void awaitFlow() {
        String id = newId();
        databases.forEach(db -> insist(() -> db.put("{\"_id\":\"" + id + "\"}")));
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
                if (awake.request("POST", path, null).status() < 400) {
                    restarts.add(trace);
                }
            }
        }
    }

    private JsonNode status(String connector) {
        return awake.request("GET", "/connectors/" + connector + "/status", null)
                .body();
    }

    @Override
    public void close() throws IOException {
        try (kafka;
                couch;
                toCouch;
                toPostgres;
                ConnectWorker one = workers.get(0);
                ConnectWorker two = workers.get(1)) {
            output.append("worker-1.log", one.log());
            output.append("worker-2.log", two.log());
            // The documents, the catalog, and the workers' configs, statuses and offsets.
            Topics.startingWith(kafka, "").forEach(topic -> output.append(topic + ".topic", Topics.text(kafka, topic)));
            output.checkForSecrets();
        }
    }
}
