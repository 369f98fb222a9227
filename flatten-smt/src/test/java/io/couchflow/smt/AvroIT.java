// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.apicurio.registry.serde.SerdeConfig;
import io.apicurio.registry.utils.converter.AvroConverter;
import io.couchflow.testkit.AwkwardDocuments;
import io.couchflow.testkit.Kafka;
import io.couchflow.testkit.RecordedCopy;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.SchemaValidationException;
import org.apache.avro.SchemaValidatorBuilder;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows with ASCII names, through Apicurio's Avro converter and back. */
class AvroIT {
    private final MemoryRegistry registry = new MemoryRegistry();
    private final AvroConverter<Object> converter = new AvroConverter<>();
    private final String catalog = "catalog-" + UUID.randomUUID();

    AvroIT() {
        converter.configure(Map.of(SerdeConfig.SCHEMA_RESOLVER, registry, SerdeConfig.ENABLE_HEADERS, false), false);
    }

    private FlattenDocument<SourceRecord> transform(boolean ascii, String columns) {
        FlattenDocument<SourceRecord> transform = new FlattenDocument<>();
        transform.configure(Map.of(
                "catalog.bootstrap.servers", Kafka.shared().bootstrapServers(),
                "catalog.topic", catalog,
                "ascii.names", ascii,
                "columns", columns));
        return transform;
    }

    private static SourceRecord record(String id, String json) {
        return new SourceRecord(null, null, "shop", null, id, null, json);
    }

    private Map<String, Object> roundTrip(Schema schema, Object value) {
        return FlattenDocumentTest.values(converter
                .toConnectData("shop", converter.fromConnectData("shop", schema, value))
                .value());
    }

    @ParameterizedTest(name = "named first by a task without the rule: {0}")
    @ValueSource(booleans = {false, true})
    void awkwardDocumentsComeBackWhole(boolean namedByAnother) throws IOException, SchemaValidationException {
        Map<String, JsonNode> documents = new HashMap<>();
        RecordedCopy copy = new RecordedCopy();
        try (var other = transform(false, "");
                var transform = transform(true, "")) {
            if (namedByAnother) {
                AwkwardDocuments.documents().forEach(json -> other.apply(record(null, json)));
            }
            for (String json : AwkwardDocuments.documents()) {
                JsonNode document = new ObjectMapper().readTree(json);
                documents.put(document.get("_id").asText(), document);
                SourceRecord row = transform.apply(record(null, json));
                assertThat(row.valueSchema().fields())
                        .allMatch(field -> field.name().matches("[a-z_][a-z0-9_]{0,62}"));
                copy.add(row.topic(), roundTrip(row.valueSchema(), row.value()));
            }
        }

        assertThat(copy.differences(documents, null)).isEmpty();
        var fullyCompatible = new SchemaValidatorBuilder().mutualReadStrategy().validateAll();
        fullyCompatible.validate(registry.schemas.get(registry.schemas.size() - 1), registry.schemas);
    }

    @Test
    void declaredTypesKeysAndTombstonesComeBack() {
        try (var transform = transform(true, "total:decimal(2), day:date, at:timestamp")) {
            SourceRecord row =
                    transform.apply(record("a", "{\"total\":12.3,\"day\":\"2024-02-29\",\"at\":1709164800123}"));
            SourceRecord delete = transform.apply(record("a", null));

            assertThat(roundTrip(row.valueSchema(), row.value()))
                    .hasSize(4)
                    .isEqualTo(FlattenDocumentTest.values(row.value()));
            assertThat(roundTrip(delete.keySchema(), delete.key())).isEqualTo(Map.of("id", "a"));
            assertThat(converter.fromConnectData("shop", delete.valueSchema(), delete.value()))
                    .isNull();
        }
    }

    @Test
    void namesLoseTheirAccentsAndAvoidBigQuerysPrefixes() {
        try (var transform = transform(true, "")) {
            Object row = transform
                    .apply(record("a", "{\"Größe\":1,\"да\":2,\"$file name\":3,\"٣x\":4}"))
                    .value();

            assertThat(((Struct) row).schema().fields())
                    .map(Field::name)
                    .isEqualTo(List.of("id", "rev", "grosse", "u0434u0430", "__file_name", "_u0663x"));
        }
    }
}
