// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What {@code couchflow config} writes for a script, whose own fields are split by, masked and excluded. */
class ScriptedPipelineIT {
    private static final String KEY = "secret-of-the-mask-0123456789abcdef";
    private static final String SCRIPT = """
            ({n, kind, tel, pin}) => n ? {n, kind, size: n > 9 ? 'large' : 'small', phone: tel, code: pin} : null""";

    @RegisterExtension
    final Deployment deployment = new Deployment();

    @TempDir
    Path folder;

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();
    private final ObjectMapper json = new ObjectMapper();

    @Test
    void theTopicsHoldRedactedDocumentsAndTheTablesStayExact() throws Exception {
        db.put(order("a", 1), order("b", 50), order("c", 0), order("d", 2), order("e", 3), order("f", 4));
        List<Map<String, String>> payloads = payloads("size");
        String source = deployment.deploy(payloads.get(0));
        String sink = deployment.deploy(payloads.get(1));
        Function<JsonNode, String> bySize = row -> base + "_" + row.get("size").asText();
        awaitRows(bySize, 5);
        assertThat(Topics.latest(base + "_large").get("b"))
                .startsWith("{\"_id\":\"b\"")
                .contains("\"n\":50");
        assertThat(Topics.setting(base + "_large", "delete.retention.ms")).isEqualTo("2592000000");

        db.put(order("a", 10), order("b", 0), order("c", 7));
        db.delete("d");
        awaitRows(bySize, 4);

        deployment.stop(source);
        db.put(order("a", 0), order("b", 9), order("c", 90));
        deployment.resume(source);
        CouchDb.shared()
                .request(
                        "POST",
                        db.path() + "/_purge",
                        Map.of("e", List.of(db.documents().get("e").get("_rev").asText())));
        awaitRows(bySize, 3);
        assertThat(verify("size")).contains("no differences");

        payloads = payloads("kind");
        assertThat(reload(
                        source,
                        sink,
                        payloads,
                        "--dry-run",
                        "--url",
                        CouchDb.shared().urlWithCredentials()))
                .contains("write 3 rows and remove 3");
        if (Boolean.getBoolean("couchflow.slow")) {
            reload(source, sink, payloads);
            awaitRows(row -> base + "_order", 3);
        }

        reload(source, sink, payloads(""));
        awaitRows(row -> base, 3);
        assertThat(verify("")).contains("no differences");

        assertThat(Topics.startingWith(base))
                .contains(base, base + "_small", base + "_large")
                .allSatisfy(topic -> assertThat(Topics.read(topic).toString()).doesNotContain("private"));
    }

    private List<String> options(String command, String split) throws IOException {
        List<String> options =
                new ArrayList<>(List.of(command, "--url", CouchDb.shared().urlWithCredentials()));
        options.addAll(List.of("--db", db.name(), "--split", split, "--mask", "phone", "--set=exclude=code"));
        options.addAll(List.of("--set=mask.key=" + KEY, "--set=topic.prefix=" + deployment.prefix));
        options.add("--transform=" + Files.writeString(folder.resolve("script.js"), SCRIPT));
        return options;
    }

    /** The shared worker's environment lacks the secrets. */
    private List<Map<String, String>> payloads(String split) throws IOException {
        List<String> config = options("config", split);
        config.addAll(
                List.of("--output", tables.urlWithCredentials(), "--set=catalog.topic=" + deployment.catalogTopic));
        config.addAll(
                List.of("--bootstrap-servers", Kafka.shared().bootstrapServers(), "--set=heartbeat.interval=100ms"));
        CommandRun run = CommandRun.of(config);
        run.endedWith(0);
        List<Map<String, String>> payloads = new ArrayList<>();
        for (JsonNode payload : json.readTree(run.out()
                .replace("${env:COUCHDB_PASSWORD}", CouchDb.shared().password())
                .replace("${env:POSTGRES_PASSWORD}", Postgres.shared().password())
                .replace("${env:COUCHFLOW_MASK_KEY}", KEY))) {
            payloads.add(json.readerForMapOf(String.class).readValue(payload.get("config")));
        }
        return payloads;
    }

    private String verify(String split) throws IOException {
        return deployment
                .couchflow(tables.urlWithCredentials(), options("verify", split).toArray(String[]::new))
                .endedWith(0);
    }

    @CanIgnoreReturnValue
    private String reload(String source, String sink, List<Map<String, String>> payloads, String... more)
            throws IOException {
        Path file = folder.resolve("payloads.json");
        json.writeValue(
                file.toFile(),
                List.of(
                        Map.of("name", source, "config", payloads.get(0)),
                        Map.of("name", sink, "config", payloads.get(1))));
        List<String> command = new ArrayList<>(List.of("reload", "--connect", deployment.worker.url(), source));
        command.addAll(List.of(file.toString(), "--output", tables.urlWithCredentials()));
        command.addAll(List.of(more));
        return CommandRun.of(command).endedWith(0);
    }

    private void awaitRows(Function<JsonNode, String> tableOf, int count) {
        ExpectedRows expected = new ExpectedRows();
        db.documents().forEach((id, document) -> {
            int n = document.get("n").asInt();
            ObjectNode row = document.<ObjectNode>deepCopy()
                    .put("size", n > 9 ? "large" : "small")
                    .put(
                            "phone",
                            Hashing.hmacSha256(KEY.getBytes(UTF_8))
                                    .hashString("private-" + id, UTF_8)
                                    .toString())
                    .without(List.of("tel", "pin"));
            if (n != 0) {
                expected.add(tableOf.apply(row), id, row);
            }
        });
        assertThat(expected.rows).hasSize(count);
        deployment.eventually(() -> tables.assertHolds(expected));
    }

    private static String order(String id, int n) {
        return "{\"_id\":\"%s\",\"n\":%d,\"kind\":\"order\",\"tel\":\"private-%1$s\",\"pin\":\"private\"}"
                .formatted(id, n);
    }
}
