// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.couchflow.cli.Main;
import io.couchflow.cli.console.Console;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code couchflow reload --connect} and a task's own healing, with the shipped payloads and Debezium's sink. The seeded
 * test takes {@code -Dreload.seed}, {@code -Dreload.rounds} and {@code -Dreload.cluster=true}.
 */
class ConnectReloadIT {
    private static final int ROUNDS = Integer.getInteger("reload.rounds", Boolean.getBoolean("couchflow.slow") ? 8 : 1);
    private static final int IDS = 200;

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final CouchDbClient server =
            Boolean.getBoolean("reload.cluster") ? CouchDbCluster.shared() : CouchDb.shared();
    private final Database db = server.createDatabase();
    private final String table = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();
    private final Map<String, String> source = deployment.couchDbSource(db);
    private final Map<String, String> sink = deployment.postgresqlSink(tables.url);
    private final Random random = new Random(Long.getLong("reload.seed", 1));
    private String sourceName;
    private String sinkName;

    @TempDir
    private Path folder;

    @Test
    void purgesRestoresNewSettingsKillsAndLiveWritesEndExact() throws Exception {
        db.put(IntStream.range(0, IDS)
                .mapToObj(id -> document("d" + id, random))
                .toList());
        deploy();
        awaitExact();
        execute("CREATE INDEX mine ON " + table + "_a (kind)");

        for (int round = 0; round < ROUNDS; round++) {
            // The first round has everything.
            boolean all = round == 0;
            Collection<JsonNode> backup = db.documents().values();
            whileWriting(() -> purge(backup.stream()
                    .limit(5)
                    .map(json -> json.path("_id").asText())
                    .toList()));
            awaitExact();
            if (all || random.nextBoolean()) {
                restore(backup);
            }
            changeSettings(all);
            int killAt = all ? 2 : random.nextInt(6);
            whileWriting(() -> {
                killReloadAtLine(killAt);
                if (!all && random.nextInt(3) == 0) {
                    deployment.worker.restart();
                }
                reload(withPayloads()).endedWith(0);
            });
            awaitExact();
        }
        execute("DROP INDEX mine");
    }

    @Test
    void oneDatabaseIsReloadedAloneAndLosesTheRowsThatItsCutTopicNoLongerNames() throws Exception {
        Database other = server.createDatabase();
        other.put("{\"_id\":\"left alone\"}");
        db.put("{\"_id\":\"kept\",\"n\":1}", "{\"_id\":\"purged\"}");
        source.put("couchdb.databases", db.name() + "," + other.name());
        source.remove("split.field");
        deploy();
        deployment.eventually(() -> assertThat(tables.rows()).hasSize(3));
        try (Admin admin =
                Admin.create(Map.of("bootstrap.servers", Kafka.shared().bootstrapServers()))) {
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, table);
            admin.incrementalAlterConfigs(Map.of(
                            topic,
                            List.of(new AlterConfigOp(
                                    new ConfigEntry("cleanup.policy", "delete"), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
            deployment.eventually(() -> assertThat(
                            admin.deleteRecords(Map.of(new TopicPartition(table, 0), RecordsToDelete.beforeOffset(2)))
                                    .all())
                    .succeedsWithin(Deployment.PATIENCE));
        }

        purge(List.of("purged"));
        deployment.eventually(() -> assertThat(deployment.offsets(sourceName).findValuesAsText("reconcile.doubt"))
                .singleElement()
                .asString()
                .contains("--output"));

        List<String> one = List.of("--db", db.name(), "--output", tables.urlWithCredentials());
        assertThat(reload(one, "--dry-run", "--url", server.urlWithCredentials())
                        .endedWith(0))
                .contains("No column would change", "would write 1 row and remove 1.");
        assertThat(reload(List.of("--db", "nowhere")).endedWith(2)).contains("follows no database");
        sink.put("transforms.flatten.columns", "n:text");
        sink.put("errors.tolerance", "some");
        assertThat(reload(withPayloads()).endedWith(1))
                .contains("is refused at errors.tolerance")
                .doesNotContain("changes from");
        assertThat(tables.rows().get(table + "/kept")).containsEntry("n", 1.0);
        sink.keySet().removeAll(List.of("transforms.flatten.columns", "errors.tolerance"));
        source.put("split.field", "type");
        assertThat(reload(withPayloads(), "--db", db.name()).endedWith(2)).contains(other.name(), "without --db");
        assertThat(tables.rows()).hasSize(3);

        assertThat(reload(one).endedWith(0)).contains("Removed 1 row ");
        assertThat(tables.rows()).containsOnlyKeys(table + "/kept", deployment.prefix + other.name() + "/left alone");
        assertThat(Topics.read(deployment.prefix + other.name())).hasSize(1);
        deployment.eventually(() -> assertThat(deployment.offsets(sourceName).findValues("reconcile"))
                .isEmpty());
    }

    @Test
    @EnabledIfSystemProperty(named = "couchflow.slow", matches = "true")
    void rowsThatAScriptAndFlattenMakeAtTheSourceAreHealedAndReloadedToo() throws Exception {
        db.put(IntStream.range(0, IDS)
                .mapToObj(id -> document("d" + id, random))
                .toList());
        source.put("transforms.script.type", "io.couchflow.script.TransformDocument");
        source.put("transforms.script.script", "module.exports = function (doc) { return doc }");
        deployment.flattenAtSource(source, "script");
        sink.clear();
        sink.putAll(deployment.postgresqlSinkOfRows(tables.url));
        tables.create(Stream.of("_a", "_b", "_x", "_y").map(table::concat).toArray(String[]::new));
        deploy();
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(table, db)));

        purge(List.of("d1", "d2"));
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(table, db)));

        source.remove("transforms.flatten.split.field");
        source.put("transforms.flatten.columns", "n:text");
        reload(withPayloads()).endedWith(0);
        ExpectedRows expected = ExpectedRows.of(db, any -> table);
        expected.rows.values().forEach(ConnectReloadIT::asText);
        tables.assertHolds(expected);
    }

    private void deploy() {
        source.putAll(Map.of(
                "couchdb.url",
                server.url(),
                "couchdb.password",
                server.password(),
                "heartbeat.interval",
                "100ms",
                "batch.size",
                "50"));
        sourceName = deployment.deploy(source);
        sinkName = deployment.deploy(sink);
    }

    private static String document(String id, Random random) {
        return "{\"_id\":\"%s\",\"type\":\"%s\",\"kind\":\"%s\",\"n\":%d,\"phone\":\"555\"}"
                .formatted(id, random.nextBoolean() ? "a" : "b", random.nextBoolean() ? "x" : "y", random.nextInt(100));
    }

    private void changeSettings(boolean all) {
        source.put("split.field", all ? "kind" : List.of("type", "kind", "").get(random.nextInt(3)));
        source.put("couchdb.selector", all || random.nextBoolean() ? "{\"n\":{\"$lt\":80}}" : "");
        sink.put("transforms.flatten.exclude", all || random.nextBoolean() ? "phone" : "");
        sink.put("transforms.flatten.columns", "n:text");
    }

    private void awaitExact() {
        String split = source.get("split.field");
        deployment.eventually(() -> {
            ExpectedRows expected = ExpectedRows.of(
                    db,
                    json -> split.isEmpty()
                            ? table
                            : table + "_" + json.path(split).asText());
            expected.rows
                    .values()
                    .removeIf(row ->
                            !source.getOrDefault("couchdb.selector", "").isEmpty() && (Double) row.get("n") >= 80);
            expected.rows.values().forEach(row -> row.remove(sink.getOrDefault("transforms.flatten.exclude", "")));
            if (sink.containsKey("transforms.flatten.columns")) {
                expected.rows.values().forEach(ConnectReloadIT::asText);
                assertThat(tables.rows().values()).allMatch(row -> row.get("n") instanceof String);
            }
            tables.assertHolds(expected);
        });
    }

    private static void asText(Map<String, Object> row) {
        row.put("n", String.valueOf(((Double) row.get("n")).intValue()));
    }

    private synchronized void purge(List<String> ids) {
        Map<String, JsonNode> live = Maps.filterKeys(db.documents(), ids::contains);
        server.request(
                "POST",
                db.path() + "/_purge",
                Maps.transformValues(live, json -> List.of(json.path("_rev").asText())));
    }

    private void restore(Collection<JsonNode> backup) {
        db.drop();
        server.createDatabase(db.name(), 2);
        server.request("POST", db.path() + "/_bulk_docs", Map.of("new_edits", false, "docs", backup));
    }

    private interface Step {
        void run() throws Exception;
    }

    /** New ids come too, so that a restore makes documents vanish. */
    private void whileWriting(Step step) throws Exception {
        Random own = new Random(random.nextLong());
        AtomicBoolean done = new AtomicBoolean();
        Runnable write = () -> {
            synchronized (this) {
                String id = "d" + own.nextInt(2 * IDS);
                db.put(document(id, own));
                if (own.nextInt(5) == 0) {
                    db.delete(id);
                }
            }
        };
        IntStream.range(0, 20).forEach(any -> write.run());
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> await().forever().pollInterval(Duration.ofMillis(50)).until(() -> {
                    write.run();
                    return done.get();
                }));
        try {
            step.run();
        } finally {
            done.set(true);
            writer.join();
        }
    }

    /** The command has no handler that an Error would pass through on its way out, so this ends it as a kill does. */
    private void killReloadAtLine(int line) throws IOException {
        AtomicInteger left = new AtomicInteger(line);
        PrintWriter out = new PrintWriter(new StringWriter()) {
            @Override
            public void println(String text) {
                if (left.getAndDecrement() == 0) {
                    throw new Killed();
                }
            }
        };
        try {
            StringWriter err = new StringWriter();
            int code = Main.run(
                    new Console(out, new PrintWriter(err), Map.of()),
                    arguments(withPayloads()).toArray(String[]::new));
            assertThat(code).as(err.toString()).isZero();
        } catch (Killed expected) {
            assertThat(left).hasValue(-1);
        }
    }

    private static final class Killed extends Error {}

    private List<String> withPayloads() throws IOException {
        Path file = Files.writeString(
                folder.resolve("payloads.json"),
                new ObjectMapper()
                        .writeValueAsString(List.of(
                                Map.of("name", sourceName, "config", source),
                                Map.of("name", sinkName, "config", sink))));
        return List.of(file.toString(), "--output", tables.urlWithCredentials());
    }

    private CommandRun reload(List<String> options, String... more) {
        return CommandRun.of(arguments(options, more));
    }

    private List<String> arguments(List<String> options, String... more) {
        return Stream.of(List.of("reload", "--connect", deployment.worker.url(), sourceName), options, List.of(more))
                .flatMap(List::stream)
                .toList();
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = Postgres.shared().connect(tables.url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
