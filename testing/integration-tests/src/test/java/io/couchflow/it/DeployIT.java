// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.Compose;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code couchflow deploy}, on a worker with the image's settings, which alone knows the passwords. */
class DeployIT {
    private static ConnectWorker worker;

    @RegisterExtension
    final Deployment deployment = new Deployment(worker);

    @TempDir
    Path folder;

    private final CouchDb couch = CouchDb.shared();
    private final SinkTables tables = new SinkTables();

    @BeforeAll
    static void startWorker() throws IOException {
        Map<String, String> settings = ComposeFileIT.workerSettings();
        settings.keySet().removeAll(List.of("bootstrap.servers", "listeners", "plugin.path"));
        worker = Workers.start(
                KafkaRelease.NEWEST,
                settings,
                Map.of(
                        "COUCHDB_PASSWORD",
                        CouchDb.shared().password(),
                        "POSTGRES_PASSWORD",
                        Postgres.shared().password()));
    }

    @AfterAll
    static void stopWorker() {
        worker.close();
    }

    @AfterEach
    void deleteConnectors() {
        connectors().forEach(worker::delete);
    }

    @Test
    void theComposeFilesStepsFillPostgresqlAndCanBeRepeated() throws Exception {
        JsonNode services = Compose.config(ComposeFileIT.FILE).path("services");
        Database shop = couch.createDatabase("shop", 2);
        loadSample(services.path("couchdb-sample"));
        List<String> step = new ArrayList<>();
        for (JsonNode argument : services.at("/deploy/command")) {
            step.add(argument.asText().endsWith(".json") ? payload(argument.asText()) : onLoopback(argument.asText()));
        }

        assertThat(CommandRun.of(step)).isEqualTo(new CommandRun(0, """
                couchdb-source: created
                postgresql-sink: created
                couchdb-source: running, with 1 task
                postgresql-sink: running, with 1 task
                """, ""));
        eventually(() -> tables.assertHolds(ExpectedRows.splitByType("couch_shop", shop)));
        assertThat(tables.rows()).hasSize(10);
        assertThat(worker.request("GET", "/connectors?expand=info", null).body() + worker.log())
                .doesNotContain(couch.password(), Postgres.shared().password());

        shop.delete("order:1");
        loadSample(services.path("couchdb-sample"));
        deployment.stop("postgresql-sink");
        assertThat(CommandRun.of(step).out())
                .contains("couchdb-source: unchanged", "postgresql-sink: restarted", "postgresql-sink: running");
        eventually(() -> assertThat(tables.rows()).hasSize(9));
    }

    @Test
    void aScriptRunsBeforeTheSplit() throws Exception {
        Database db = couch.createDatabase("scripted-shop", 2);
        db.put(
                "{\"_id\":\"a\",\"n\":1}",
                "{\"_id\":\"b\",\"n\":20}",
                "{\"_id\":\"c\",\"n\":3}",
                "{\"_id\":\"never\",\"n\":0}");
        Path script = Files.writeString(
                folder.resolve("size.js"), "doc => doc.n ? {...doc, size: doc.n > 9 ? 'large' : 'small'} : null");

        CommandRun run = CommandRun.of(pipeline(
                db, tables.url, "--set", "topic.prefix=sized_", "--split", "size", "--transform", script.toString()));

        run.endedWith(0);
        eventually(() -> assertThat(tables.rows())
                .containsOnlyKeys(
                        "sized_scriptedshop_small/a", "sized_scriptedshop_large/b", "sized_scriptedshop_small/c"));
        db.put("{\"_id\":\"a\",\"n\":10}", "{\"_id\":\"c\",\"n\":0}");
        db.delete("b");
        eventually(() -> assertThat(tables.rows()).containsOnlyKeys("sized_scriptedshop_large/a"));
    }

    @Test
    void aFailedTaskIsReportedWithItsCauseAndACorrectionStartsIt() {
        Database db = couch.createDatabase();
        db.put("{\"_id\":\"a\"}");

        CommandRun failed = CommandRun.of(pipeline(db, tables.url + "_missing", "--set", "topic.prefix=own_"));
        CommandRun corrected = CommandRun.of(pipeline(db, tables.url, "--set", "topic.prefix=own_"));

        assertThat(failed.exitCode()).isOne();
        assertThat(failed.err())
                .hasLineCount(1)
                .contains(db.name() + "-postgresql\" failed", "cannot connect to its database");
        corrected.endedWith(0);
        assertThat(corrected.out()).contains(db.name() + "-postgresql: updated");
        eventually(() -> assertThat(tables.rows()).containsOnlyKeys("own_" + db.name() + "/a"));
    }

    @Test
    void aSecondPipelineIsRefusedUntilItsTopicsAreItsOwn() throws IOException {
        Database first = couch.createDatabase();
        Database second = couch.createDatabase();
        first.put("{\"_id\":\"a\"}");
        second.put("{\"_id\":\"b\"}");
        Path source = Path.of(payload("couchdb-source.json"));
        Files.writeString(source, Files.readString(source).replace("\"shop\"", "\"" + first.name() + "\""));
        Path sink = Path.of(payload("postgresql-sink.json"));
        for (Path file : List.of(source, sink)) {
            Files.writeString(file, Files.readString(file).replace("couch_", "first_"));
        }
        List<String> shipped = List.of("deploy", "--connect", worker.url(), source.toString(), sink.toString());
        CommandRun.of(shipped).endedWith(0);
        SinkTables other = new SinkTables();

        CommandRun refused = CommandRun.of(pipeline(second, other.url, "--set", "topic.prefix=first_"));
        assertThat(refused.exitCode()).isOne();
        assertThat(refused.err()).contains("\"postgresql-sink\"", second.name() + "-source", "topic.prefix");
        assertThat(connectors()).hasSize(2);

        CommandRun.of(pipeline(second, other.url, "--set", "topic.prefix=second_", "--set", "couchdb.since=now"))
                .endedWith(0);
        assertThat(deployment.offsets(second.name() + "-source"))
                .as("the stored start")
                .hasSize(1);
        second.put("{\"_id\":\"c\"}");
        CommandRun.of(shipped).endedWith(0);
        eventually(() -> {
            assertThat(tables.rows()).containsOnlyKeys("first_" + first.name() + "/a");
            assertThat(other.rows()).containsOnlyKeys("second_" + second.name() + "/c");
        });
    }

    @Test
    void nothingIsDeployedIfOnePayloadIsRefused() throws IOException {
        Path unresolved = Path.of(payload("couchdb-source.json"));
        Files.writeString(unresolved, Files.readString(unresolved).replace("COUCHDB_PASSWORD", "UNSET_PASSWORD"));

        CommandRun run = CommandRun.of(List.of(
                "deploy",
                "--connect",
                worker.url(),
                payload("postgresql-sink.json"),
                unresolved.toString(),
                payload("elasticsearch-sink.json")));

        assertThat(run.exitCode()).isOne();
        assertThat(run.err())
                .contains("is refused at couchdb.password", "can resolve ${env:UNSET_PASSWORD}")
                .contains("has no plugin \"io.confluent.connect.elasticsearch.ElasticsearchSinkConnector\"");
        assertThat(connectors()).isEmpty();
    }

    private List<String> pipeline(Database db, String jdbcUrl, String... more) {
        List<String> arguments = new ArrayList<>(List.of("deploy", "--connect", worker.url(), "--db", db.name()));
        arguments.addAll(List.of("--url", couch.urlWithCredentials(), "--output", jdbcUrl + "?user=postgres"));
        arguments.addAll(List.of("--bootstrap-servers", Kafka.shared().bootstrapServers()));
        arguments.addAll(List.of(more));
        return arguments;
    }

    private String payload(String name) throws IOException {
        String shipped = Files.readString(Project.ROOT.resolve("config").resolve(name));
        Project.checkOnLoopback(onLoopback(shipped));
        return Files.writeString(folder.resolve(name), onLoopback(shipped)).toString();
    }

    private String onLoopback(String text) {
        return text.replace("http://couchdb:5984", couch.url())
                .replace("http://connect:8083", worker.url())
                .replace("http://elasticsearch:9200", couch.url())
                .replace("kafka:9092", Kafka.shared().bootstrapServers())
                .replace("jdbc:postgresql://postgres:5432/postgres", tables.url);
    }

    private void loadSample(JsonNode service) throws IOException, InterruptedException {
        ProcessBuilder load = new ProcessBuilder(
                "sh", Project.ROOT + service.at("/entrypoint/1").asText());
        service.path("command").forEach(argument -> load.command().add(onLoopback(argument.asText())));
        load.environment().put("PASSWORD", couch.password());
        Path log = folder.resolve("load.log");
        int exitCode = load.redirectError(log.toFile()).start().waitFor();
        assertThat(exitCode).as(Files.readString(log)).isZero();
    }

    private void eventually(ThrowingRunnable assertion) {
        await().atMost(Deployment.PATIENCE)
                .failFast(() -> assertThat(worker.request("GET", "/connectors?expand=status", null)
                                .body()
                                .findValuesAsText("trace"))
                        .isEmpty())
                .untilAsserted(assertion);
    }

    private static List<String> connectors() {
        return worker.request("GET", "/connectors", null)
                .body()
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }
}
