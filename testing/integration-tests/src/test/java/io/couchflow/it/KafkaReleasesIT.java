// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.InetAddresses;
import io.couchflow.plugin.Release;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.KafkaRelease;
import io.couchflow.testkit.MockCouchbase;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The archives on the oldest and the newest Kafka. The other tests move their documents on the newest. */
class KafkaReleasesIT {
    @AutoClose
    private static final ConnectWorker OLDEST =
            Workers.start(KafkaRelease.OLDEST, Map.of("task.shutdown.graceful.timeout.ms", "2000"));

    @RegisterExtension
    final Deployment deployment = new Deployment(OLDEST);

    @ParameterizedTest
    @EnumSource
    void everyPluginLoadsBesideAStockSinkWithItsVersionAndSettings(KafkaRelease release) {
        ConnectWorker worker = release == KafkaRelease.OLDEST ? OLDEST : Workers.shared();
        assertThat(get(worker, "/").path("version").asText()).startsWith(release.version() + ".");
        assertThat(worker.log()).contains("plugin.discovery = service_load");

        Map<String, String> versions = new HashMap<>();
        get(worker, "/connector-plugins?connectorsOnly=false")
                .forEach(plugin -> versions.put(
                        plugin.path("class").asText(), plugin.path("version").asText()));
        assertThat(versions).containsKey("io.debezium.connector.jdbc.JdbcSinkConnector");
        assertThat(Release.VERSION).matches("\\d+\\.\\d+\\.\\d+.*");
        assertThat(Plugins.definitions())
                .hasSizeGreaterThanOrEqualTo(Project.archives().size())
                .allSatisfy((plugin, definition) -> {
                    assertThat(versions).containsEntry(plugin, Release.VERSION);
                    assertThat(get(worker, "/connector-plugins/" + plugin + "/config")
                                    .findValuesAsText("name"))
                            .containsAll(definition.names());
                });
    }

    @Test
    void theShippedPipelineCopiesWritesAndDeletesOnTheOldest() {
        Database db = CouchDb.shared().createDatabase();
        String base = deployment.prefix + db.name();
        SinkTables tables = new SinkTables();
        SampleDocuments.SHOP.load(db, 20, 1);
        String source = deployment.deploy(deployment.couchDbSource(db));
        Map<String, String> sink = deployment.postgresqlSink(tables.url);
        sink.put("transforms", "script,flatten");
        sink.put("transforms.script.type", "io.couchflow.script.TransformDocument");
        sink.put("transforms.script.script", "doc => ({...doc})");
        deployment.deploy(sink);
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));

        db.delete("user:0");
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));
        deployment.eventually(() ->
                assertThat(deployment.offsets(source).findValuesAsText("seq")).hasSize(1));
        try (StatusRun status = new StatusRun(OLDEST, "--watch", "--interval", "500ms")) {
            deployment.eventually(() -> assertThat(status.output())
                    .containsPattern("source, .*, 0 behind")
                    .containsPattern("sink, .*, 0 behind"));
        }
    }

    @Test
    void aTaskThatWaitsForTheCatalogStopsOnTheOldest() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 0, InetAddresses.forString("127.0.0.1"))) {
            Topics.send(deployment.prefix + "shop", "ann", "{}");
            Map<String, String> sink = deployment.postgresqlSink(new SinkTables().url);
            sink.put("transforms.flatten.catalog.bootstrap.servers", "127.0.0.1:" + silent.getLocalPort());
            sink.put("transforms.flatten.catalog.default.api.timeout.ms", "200");
            sink.put("transforms.flatten.catalog.request.timeout.ms", "200");
            sink.put("errors.tolerance", "all");
            String name = deployment.deploy(sink);
            deployment.awaitLog(name, "Trying again");

            deployment.stop(name);

            deployment.awaitLog(name, "the orphan task threw");
            assertThat(Topics.committed("connect-" + name)).isZero();
        }
    }

    @Test
    void theCouchDbSinkWritesOnTheOldest() {
        String topic = deployment.prefix + "documents";
        Topics.create(topic, 1, Map.of());
        Topics.send(topic, "a", "{}");
        Database db = CouchDb.shared().createDatabase();
        deployment.deploy(deployment.couchDbSink(topic, CouchDb.shared(), db));
        deployment.eventually(() -> assertThat(db.documents()).containsOnlyKeys("a"));
    }

    @Test
    void theCouchbaseSinkWritesOnTheOldest() {
        try (MockCouchbase mock = MockCouchbase.start();
                CouchbaseTopic topic = new CouchbaseTopic(deployment, mock, 1)) {
            topic.send("a", "{}");
            deployment.deploy(topic.sink("couchbase-sink"));
            deployment.eventually(() -> assertThat(topic.documents()).containsExactly(Map.entry("a", "{}")));
        }
    }

    private static JsonNode get(ConnectWorker worker, String path) {
        return worker.request("GET", path, null).body();
    }
}
