// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The payloads' topics under {@link ManagedTopicPolicy}, and what they gain where there is no such policy. */
class ManagedKafkaIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    @TempDir
    Path folder;

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();

    @Test
    void theShippedPipelineWithItsHeartbeatsAndCatalogRuns() {
        Map<String, String> source = deployment.couchDbSource(db);
        source.put("couchdb.since", "now");
        String name = deployment.deploy(on(ManagedKafka.shared(), source));
        deployment.deploy(on(ManagedKafka.shared(), deployment.postgresqlSink(tables.url)));
        deployment.eventually(() -> assertThat(deployment.offsets(name)).hasSize(1));

        db.put("{\"_id\":\"ann\",\"type\":\"user\"}");

        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));
        deployment.awaitLog(name, "New topics go without delete.retention.ms");
    }

    @Test
    void aPipelineOfRowsFromTheConfigCommandRuns() throws IOException {
        deployRows(ManagedKafka.shared());
    }

    @Test
    void withoutAPolicyTopicsOfRowsKeepLargeDocumentsAndTombstones() throws IOException {
        deployRows(Kafka.shared());

        assertThat(Topics.setting(base + "_user", "max.message.bytes")).isEqualTo("17825792");
        assertThat(Topics.setting(base + "_user", "delete.retention.ms")).isEqualTo("2592000000");
    }

    @Test
    void aRefusedValueGivesWayToTheNextAndTheWorkersSettingsHold() {
        db.put("{\"_id\":\"ann\"}");
        Map<String, String> source = deployment.couchDbSource(db);
        source.put("topic.optional.settings", "max.message.bytes=-5, max.message.bytes=8388608, cleanup.policy=delete");
        deployment.deploy(source);
        Topics.awaitRecords(base, 1);

        assertThat(Topics.setting(base, "max.message.bytes")).isEqualTo("8388608");
        assertThat(Topics.setting(base, "cleanup.policy")).isEqualTo("compact");
    }

    @Test
    void everyShippedSourceAsksOnlyForWhatThePolicyAllows() {
        assertThat(PayloadsIT.payloads())
                .filteredOn(name -> name.endsWith("-source"))
                .isNotEmpty()
                .allSatisfy(name -> {
                    Map<String, String> asked = new HashMap<>();
                    Project.config(name).forEach((setting, value) -> {
                        if (setting.matches("topic\\.creation\\.\\w+\\.(?!partitions|replication|include).*")) {
                            asked.put(setting.split("\\.", 4)[3], value);
                        }
                    });
                    assertThat(asked).containsKey("cleanup.policy");
                    new ManagedTopicPolicy()
                            .validate(new CreateTopicPolicy.RequestMetadata(name, 1, null, null, asked));
                });
    }

    private void deployRows(Kafka kafka) throws IOException {
        db.put("{\"_id\":\"ann\",\"type\":\"user\"}");
        Path script = Files.writeString(folder.resolve("same.js"), "doc => doc");
        List<String> command = new ArrayList<>(List.of("config", "--db", db.name(), "--split", "type"));
        command.addAll(List.of("--url", CouchDb.shared().urlWithCredentials(), "--transform", script.toString()));
        command.addAll(
                List.of("--output", tables.url + "?user=postgres", "--set", "topic.prefix=" + deployment.prefix));
        command.addAll(List.of("--bootstrap-servers", kafka.bootstrapServers()));
        command.addAll(List.of("--set", "catalog.topic=" + deployment.catalogTopic));
        ObjectMapper json = new ObjectMapper();
        for (JsonNode payload : json.readTree(CommandRun.of(command).out())) {
            Map<String, String> config = json.convertValue(payload.get("config"), new TypeReference<>() {});
            config.replace("couchdb.password", CouchDb.shared().password());
            config.replace("connection.password", Postgres.shared().password());
            deployment.deploy(on(kafka, config));
        }
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));
    }

    /** The shared worker keeps only its own topics on the shared broker. */
    private static Map<String, String> on(Kafka kafka, Map<String, String> config) {
        config.replaceAll(
                (name, value) -> name.endsWith("catalog.bootstrap.servers") ? kafka.bootstrapServers() : value);
        for (String client : List.of("producer", "consumer", "admin")) {
            config.put(client + ".override.bootstrap.servers", kafka.bootstrapServers());
        }
        return config;
    }
}
