// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The packaged sink on a real worker, starting from the payload in {@code config/}. */
class CouchDbSinkIT {
    private static final String ATTACHMENTS = """
            "_attachments": {"a/b.txt": {"content_type": "text/plain", "data": "aGVsbG8="}, "c": {"content_type": "image/png", "data": "AAH/"}}""";

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final CouchDb couch = CouchDb.shared();
    private final Database origin = couch.createDatabase();
    private final Database copy = couch.createDatabase();

    @Test
    void aSourceAndASinkCopyADatabaseAndALoopComesToRest() {
        origin.put(
                "{\"_id\":\"kept\"," + ATTACHMENTS + "}",
                "{\"_id\":\"stripped\"," + ATTACHMENTS + "}",
                "{\"_id\":\"gone\"}");
        origin.put(
                "{\"_id\":\"é/+ \\u0000\",\"n\":[1.10,1e21,9007199254740993,123456789012345678901234567890,0.1234567890123456789],\"\":{\"_x\":null}}");
        origin.put("{\"_id\":\"_design/app\",\"views\":{\"v\":{\"map\":\"function(doc) {}\"}}}");
        connect(origin, copy);
        deployment.eventually(() -> assertThat(contents(copy)).hasSize(5).isEqualTo(contents(origin)));

        origin.put("{\"_id\":\"stripped\"}", "{\"_id\":\"kept\",\"n\":2," + ATTACHMENTS.replace("AAH/", "AAAA") + "}");
        origin.delete("gone");
        deployment.eventually(() -> assertThat(contents(copy)).hasSize(4).isEqualTo(contents(origin)));

        Map<String, JsonNode> before = origin.documents();
        connect(copy, origin);
        copy.put("{\"_id\":\"back\"," + ATTACHMENTS + "}");
        deployment.eventually(() -> {
            assertThat(contents(origin)).hasSize(5).isEqualTo(contents(copy));
            assertThat(Topics.latest(topicOf(origin))).containsKey("back");
            assertThat(Topics.committed(copy.name()))
                    .isEqualTo(Topics.read(topicOf(origin)).size());
            assertThat(Topics.committed(origin.name()))
                    .isEqualTo(Topics.read(topicOf(copy)).size());
        });
        assertThat(origin.documents()).as("with their revisions").containsAllEntriesOf(before);
        assertThat(copy.documents().get("back").path("_rev").asText()).startsWith("1-");
    }

    @Test
    void theSettingsForUsersOfIbmsSinkWorkAndRefusalsReachTheDeadLetters() throws IOException {
        String topic = deployment.prefix + "orders";
        Topics.create(topic, 1, Map.of());
        Topics.send(topic, "ignored", "{\"_id\":\"a\",\"_rev\":\"7-x\",\"n\":1}");
        Topics.send(topic, "ignored", "{\"_id\":\"a\",\"n\":2}");
        Topics.send(topic, "ignored", "{\"_id\":\"b\",\"_mine\":1}");
        Map<String, String> sink = deployment.couchDbSink(topic, couch, copy);
        String settings = Files.readString(Project.ROOT.resolve("docs/from-cloudant-connector.md"))
                .replaceFirst("(?s).*?```json([^`]*document\\.id[^`]*)```.*", "$1");
        new ObjectMapper().readerForUpdating(sink).readValue(settings);
        deployment.deploy(sink);

        assertThat(Topics.awaitRecords("dead_" + copy.name(), 1))
                .extracting(record -> Topics.header(record, "__connect.errors.exception.message"))
                .singleElement()
                .asString()
                .contains("\"b\"", "_mine");
        deployment.eventually(() -> assertThat(contents(copy)).isEqualTo(Map.of("a", "{\"_id\":\"a\",\"n\":2}")));
    }

    private void connect(Database from, Database to) {
        Map<String, String> source = deployment.couchDbSource(from);
        source.remove("split.field");
        source.putAll(Map.of("couchdb.include.attachments", "true", "couchdb.include.design.docs", "true"));
        deployment.deploy(source);
        Topics.awaitRecords(topicOf(from), 1);
        Map<String, String> sink = deployment.couchDbSink(topicOf(from), couch, to);
        sink.putAll(Map.of("write.design.docs", "true", "tasks.max", "1"));
        sink.keySet().removeIf(name -> name.startsWith("errors."));
        deployment.deploy(sink);
    }

    private String topicOf(Database db) {
        return deployment.prefix + db.name();
    }

    /** With attachments' bodies, and without what counts revisions. */
    private Map<String, String> contents(Database db) {
        Map<String, String> contents = new TreeMap<>();
        for (JsonNode document : couch.request("GET", db.path() + "/_all_docs?include_docs=true&attachments=true", null)
                .findValues("doc")) {
            document.path("_attachments").forEach(attachment -> ((ObjectNode) attachment).remove("revpos"));
            contents.put(
                    document.path("_id").asText(),
                    ((ObjectNode) document).without("_rev").toString());
        }
        return contents;
    }
}
