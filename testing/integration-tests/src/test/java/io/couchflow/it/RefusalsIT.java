// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.sql.SQLException;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What cannot be done exactly fails the task, with a message that names the cause. */
class RefusalsIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String topic = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();
    private final Map<String, String> source = deployment.couchDbSource(db);
    private final Map<String, String> sink = deployment.postgresqlSink(tables.url);

    @Test
    void aDocumentTooLargeForTheProducerIsNamedAndKeptUntilTheLimitIsRaised() {
        db.put("{\"_id\":\"novel\",\"text\":\"" + "x".repeat(2_000_000) + "\"}");
        String limit = source.remove("producer.override.max.request.size");
        source.put("errors.tolerance", "all");
        String name = deployment.deploy(source);

        assertThat(deployment.worker.awaitFailure(name))
                .contains("\"novel\"", db.name(), "producer.override.max.request.size", "max.message.bytes");

        source.put("producer.override.max.request.size", limit);
        deployment.request("PUT", name + "/config", source);
        assertThat(Topics.awaitRecords(topic, 1)).map(ConsumerRecord::key).containsExactly("novel");
    }

    @Test
    void aSplitByFieldAtASinkNamesTheTwoExactWays() throws SQLException {
        Topics.send(topic, "ann", "{\"type\":\"user\"}");
        sink.put("transforms.flatten.split.field", "type");

        assertThat(failureOf(sink))
                .contains("split.field cannot be exact here", "on the Couchflow source", "split.id.pattern");
        assertThat(tables.rows()).isEmpty();
    }

    @Test
    void malformedJsonIsNamedByItsIdAndNotQuoted() {
        Topics.send(topic, "broken", "{\"diagnosis\": confidential}");

        assertThat(failureOf(sink)).contains("The document \"broken\" is not valid JSON at byte");
        assertThat(deployment.worker.log()).doesNotContain("confidential");
    }

    @Test
    void aTransformWithoutCatalogOrColumnsNamesBoth() {
        sink.keySet().removeIf(name -> name.startsWith("transforms.flatten.catalog."));

        assertThat(failureOf(sink)).contains("Set catalog.bootstrap.servers", "declare them in columns");
    }

    @ParameterizedTest
    @CsvSource({"2, -1", "1, 86400000"})
    void aCatalogTopicThatCouldReorderOrLoseEntriesIsRefused(int partitions, String retention) {
        Topics.create(deployment.catalogTopic, partitions, Map.of("retention.ms", retention));

        assertThat(failureOf(source)).contains(deployment.catalogTopic, "one partition", "retention.ms=-1");
    }

    private String failureOf(Map<String, String> config) {
        return deployment.worker.awaitFailure(deployment.deploy(config));
    }
}
