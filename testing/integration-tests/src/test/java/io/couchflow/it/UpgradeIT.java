// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Futures;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.RecordedCopy;
import io.couchflow.testkit.Release010;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline that release 0.1.0 ran goes on from its offsets, its catalog and its sink's tables. */
class UpgradeIT {
    private static final String TOPIC_PREFIX = "old_";

    @RegisterExtension
    final Deployment deployment = new Deployment();

    @Test
    void aPipelineGoesOnAndKeepsItsNames(@TempDir Path folder) throws SQLException {
        Database database = Release010.source();
        String url = Postgres.shared().createDatabase();
        Release010.restorePostgresql("sink.sql", url);
        Topics.create(
                deployment.catalogTopic,
                1,
                Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1"));
        try (var producer = Topics.producer()) {
            Release010.text("catalog.jsonl")
                    .lines()
                    .forEach(entry -> Futures.getUnchecked(
                            producer.send(new ProducerRecord<>(deployment.catalogTopic, entry.getBytes(UTF_8)))));
        }
        String sourceName = deployment.prefix + 0;
        List<String> offset = Splitter.on('\t').trimResults().splitToList(Release010.text("offsets.tsv"));
        Topics.send(
                deployment.worker.offsetsTopic(), offset.get(0).replace("released-source", sourceName), offset.get(1));
        String metaschema = Release010.copy("metaschema.json", folder.resolve("metaschema.json"))
                .toString();
        String output = Postgres.shared().withCredentials(url);
        assertThat(deployment
                        .couchflow(output, "views", "--once", "--metaschema", metaschema)
                        .endedWith(0)
                        .lines())
                .as(
                        "the views whose stamps differ: those with a timestamp made of text, which may now be an epoch time")
                .containsExactly("Made old_released_sales", "Made old_released_sales_x_basket");

        try (Connection connection = Postgres.shared().connect(url)) {
            Map<String, List<String>> expected = Release010.columns(connection, TOPIC_PREFIX);
            Map<String, String> source = deployment.couchDbSource(database);
            source.put("topic.prefix", TOPIC_PREFIX);
            Map<String, String> sink = deployment.postgresqlSink(url);
            sink.put("topics.regex", TOPIC_PREFIX + ".*");
            assertThat(deployment.deploy(source)).isEqualTo(sourceName);
            deployment.deploy(sink);

            deployment.eventually(
                    () -> assertThat(RecordedCopy.of(connection).differences(database.documents(), "type"))
                            .isEmpty());
            expected.get("old_released_user").add("city");
            assertThat(Release010.columns(connection, TOPIC_PREFIX)).hasSize(7).isEqualTo(expected);
        }
        assertThat(Topics.startingWith(TOPIC_PREFIX).stream().flatMap(topic -> Topics.read(topic).stream()))
                .map(ConsumerRecord::key)
                .containsOnly("o3", "o4", "u2");
    }
}
