// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Kafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The catalog is on a broker of its own, so that the records keep coming while it is away. */
class CatalogOutageIT {
    private static final String FLATTEN = "transforms.flatten.";

    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Kafka broker = ManagedKafka.shared();
    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();

    @Test
    void anOutageNeitherSkipsARecordNorFailsATaskNorKeepsOneFromStopping() {
        db.put("{\"_id\":\"ann\",\"type\":\"user\"}");
        String split = deployment.deploy(withCatalog(deployment.couchDbSource(db), "", "none"));
        Map<String, String> flattening = deployment.couchDbSource(db);
        flattening.put("topic.prefix", "rows_" + deployment.prefix);
        deployment.flattenAtSource(flattening);
        flattening.remove(FLATTEN + "split.field");
        String atSource = deployment.deploy(withCatalog(flattening, FLATTEN, "all"));
        SinkTables tolerant = new SinkTables();
        SinkTables strict = new SinkTables();
        String tolerantSink = deployment.deploy(withCatalog(deployment.postgresqlSink(tolerant.url), FLATTEN, "all"));
        String strictSink = deployment.deploy(withCatalog(deployment.postgresqlSink(strict.url), FLATTEN, "none"));
        awaitCopies(tolerant, strict);

        broker.restart(() -> {
            db.put("{\"_id\":\"bob\",\"type\":\"user\",\"phone\":\"555\"}");
            List.of(atSource, tolerantSink, strictSink).forEach(name -> deployment.awaitLog(name, "Trying again"));
            db.put("{\"_id\":\"first\",\"type\":\"order\"}");
            deployment.awaitLog(split, "Trying again");

            deployment.stop(split);
            assertThat(deployment.worker.log()).doesNotContain("Graceful stop of task " + split + "-0 failed");
            deployment.resume(split);

            deployment.request("POST", tolerantSink + "/tasks/0/restart", null);
            deployment.awaitLog(tolerantSink, "the orphan task threw");
        });

        awaitCopies(tolerant, strict);
    }

    @ParameterizedTest
    @CsvSource({"true, were deleted", "false, authoriz"})
    void aFailureThatNoRetryCuresFailsTheTaskAndSkipsNothing(boolean deleted, String cause) {
        SinkTables tables = new SinkTables();
        Topics.send(base, "ann", "{}");
        String sink = deployment.deploy(withCatalog(deployment.postgresqlSink(tables.url), FLATTEN, "all"));
        deployment.eventually(
                () -> assertThat(Topics.committed("connect-" + sink)).isEqualTo(1));

        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            Futures.getUnchecked(
                    deleted
                            ? admin.deleteTopics(List.of(deployment.catalogTopic))
                                    .all()
                            : deny(admin));
        }
        Topics.send(base, "bob", "{\"phone\":\"555\"}");

        assertThat(deployment.worker.awaitFailure(sink)).contains(deployment.catalogTopic, cause);
        assertThat(Topics.committed("connect-" + sink)).isEqualTo(1);
    }

    private KafkaFuture<Void> deny(Admin admin) {
        return admin.createAcls(List.of(new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, deployment.catalogTopic, PatternType.LITERAL),
                        new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.DENY))))
                .all();
    }

    private Map<String, String> withCatalog(Map<String, String> config, String prefix, String tolerance) {
        config.put(prefix + "catalog.bootstrap.servers", broker.bootstrapServers());
        config.put(prefix + "catalog.default.api.timeout.ms", "1000");
        config.put(prefix + "catalog.request.timeout.ms", "1000");
        config.put("admin.override.bootstrap.servers", Kafka.shared().bootstrapServers());
        config.put("errors.tolerance", tolerance);
        return config;
    }

    private void awaitCopies(SinkTables... copies) {
        deployment.eventually(() -> {
            for (SinkTables tables : copies) {
                tables.assertHolds(ExpectedRows.splitByType(base, db));
            }
            assertThat(Topics.latest("rows_" + base)).hasSameSizeAs(db.documents());
        });
    }
}
