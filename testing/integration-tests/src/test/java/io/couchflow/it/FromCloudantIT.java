// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The settings in {@code docs/from-cloudant-connector.md}, with nothing changed but names. */
class FromCloudantIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    @Test
    void goesOnFromTheOldSeqWithTheOldKeysInTheOldTopic() throws IOException {
        Database db = CouchDb.shared().createDatabase();
        db.put("{\"_id\":\"sent\"}", "{\"_id\":\"gone\"}");
        String seq = CouchDb.shared()
                .request("GET", db.path() + "/_changes", null)
                .path("last_seq")
                .asText();
        db.put("{\"_id\":\"new\"}");
        db.delete("gone");

        String topic = deployment.prefix + "orders";
        String settings = Files.readString(Path.of("../../docs/from-cloudant-connector.md"))
                .replaceFirst("(?s).*?```json(.*?)```.*", "$1")
                .replace("shop", db.name())
                .replace("orders", topic);
        Map<String, String> source = deployment.couchDbSource(db);
        source.keySet().removeAll(List.of("split.field", "topic.prefix"));
        source.put("couchdb.since", seq);
        for (String converter : List.of("key.converter", "value.converter")) {
            source.put(converter, "org.apache.kafka.connect.json.JsonConverter");
            source.put(converter + ".schemas.enable", "false");
        }
        new ObjectMapper().readerForUpdating(source).readValue(settings);
        deployment.deploy(source);

        String key =
                "{\"_id\":\"%s\",\"cloudant.db\":\"" + db.name() + "\",\"cloudant.url\":\"https://cloudant.example\"}";
        assertThat(Topics.awaitRecords(topic, 2))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactlyInAnyOrder(
                        tuple(
                                key.replace("%s", "new"),
                                db.documents().get("new").toString()),
                        tuple(key.replace("%s", "gone"), null));
    }
}
