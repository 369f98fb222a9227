// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever converter the source names, its topic holds plain JSON. */
class ValueFormsIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "org.apache.kafka.connect.converters.ByteArrayConverter",
                "org.apache.kafka.connect.storage.StringConverter",
                "org.apache.kafka.connect.json.JsonConverter"
            })
    void aTopicHoldsDocumentsAndTrueTombstones(String converter) {
        Database db = CouchDb.shared().createDatabase();
        String topic = deployment.prefix + db.name();
        db.put(
                "{\"_id\":\"plain\",\"text\":\"Zoë \\\"Z\\\"\",\"n\":9007199254740993,\"x\":1.5,\"in\":{\"list\":[true,null,{}]}}",
                "{\"_id\":\"deep\"," + "\"a\":{".repeat(2000) + "\"a\":\"bottom\"" + "}".repeat(2000) + "}");
        JsonNode plain = db.documents().get("plain");
        Map<String, String> source = deployment.couchDbSource(db);
        source.remove("split.field");
        source.put("value.converter", converter);
        source.put("value.converter.schemas.enable", "false");
        deployment.deploy(source);

        deployment.eventually(() -> assertThat(Topics.latest(topic)).containsOnlyKeys("plain", "deep"));
        assertThat(Topics.latest(topic)).containsEntry("plain", plain.toString());
        assertThat(Topics.latest(topic).get("deep"))
                .startsWith("{\"_id\":\"deep\"")
                .contains("bottom");
        assertThat(Topics.read(topic))
                .filteredOn(record -> record.key().equals("plain"))
                .singleElement()
                .satisfies(record -> {
                    assertThat(Topics.header(record, RecordHeaders.DATABASE)).isEqualTo(db.name());
                    assertThat(Topics.header(record, RecordHeaders.REV))
                            .isEqualTo(plain.get("_rev").asText());
                    assertThat(Topics.header(record, RecordHeaders.SEQ)).matches("\\d+-.+");
                });

        db.delete("plain");
        assertThat(Topics.awaitRecords(topic, 3))
                .last()
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly("plain", null);
    }
}
