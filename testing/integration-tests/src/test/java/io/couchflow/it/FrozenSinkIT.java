// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.ConnectWorker;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.KafkaRelease;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "couchflow.slow", matches = "true")
class FrozenSinkIT {
    private final Database db = CouchDb.shared().createDatabase();
    private final String topic = db.name();
    private final Map<String, String> group = Map.of("group.id", "frozen-" + topic);
    private final ConditionFactory patiently = await().atMost(Deployment.PATIENCE);

    @Test
    void aWriteThatAFrozenWorkerWasRetryingDoesNotUndoANewerOne() {
        try (FaultProxy proxy = FaultProxy.start(CouchDb.shared().url());
                ConnectWorker frozen = Workers.start(KafkaRelease.NEWEST, group)) {
            Topics.create(topic, 1, Map.of());
            Deployment deployment = new Deployment(frozen);
            Map<String, String> sink = deployment.couchDbSink(topic, CouchDb.shared(), db);
            sink.putAll(Map.of("couchdb.url", proxy.url(), "tasks.max", "1"));
            frozen.awaitRunning(deployment.deploy(sink));
            proxy.always(request -> request.contains("_bulk_docs"), Fault.reply(503, "{}", Map.of()));
            Topics.send(topic, "a", "{\"state\":\"old\"}");
            patiently.until(() -> frozen.log().contains("Trying to write"));
            frozen.freeze();
            proxy.clear();

            try (ConnectWorker next = Workers.start(KafkaRelease.NEWEST, group)) {
                Topics.send(topic, "a", "{\"state\":\"new\"}");
                patiently.until(() -> Topics.committed(db.name()) == 2);
                JsonNode newer = db.documents().get("a");
                long rebalances = frozen.rebalances();
                frozen.thaw();
                patiently.until(() -> frozen.rebalances() > rebalances);

                assertThat(newer.path("state").asText()).isEqualTo("new");
                assertThat(db.documents()).containsEntry("a", newer);
                next.checkForPasswords();
            }
        }
    }
}
