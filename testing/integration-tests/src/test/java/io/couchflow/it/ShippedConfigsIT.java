// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The payloads in {@code config/}, with nothing changed but addresses, names and secrets. */
class ShippedConfigsIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();
    private final SinkTables tables = new SinkTables();

    @Test
    void eachTypeGetsACompactedTopicAndATableThatTheSinkMakes() {
        SampleDocuments.SHOP.load(db, 100, 1);
        db.delete("user:0", "order:3");
        deployBoth();
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));

        db.put("{\"_id\":\"user:1\",\"type\":\"supplier\"}");
        db.delete("order:4");
        deployment.eventually(() -> tables.assertHolds(ExpectedRows.splitByType(base, db)));

        assertThat(Topics.latest(base + "_supplier"))
                .containsOnly(entry("user:1", db.documents().get("user:1").toString()));
        assertThat(Topics.setting(base + "_supplier", "cleanup.policy")).isEqualTo("compact");
        assertThat(Topics.setting(base + "_supplier", "delete.retention.ms")).isEqualTo("2592000000");
    }

    @Test
    void theLargestDeepestAndLongestKeyedDocumentsReachPostgresql() throws SQLException {
        // Random, so that compression does not hide a limit.
        byte[] noise = new byte[7_999_000 * 3 / 4];
        new Random(1).nextBytes(noise);
        String large = Base64.getEncoder().encodeToString(noise);
        db.put(
                "{\"_id\":\"large\",\"text\":\"" + large + "\"}",
                "{\"_id\":\"deep\"," + "\"a\":{".repeat(2000) + "\"a\":\"bottom\"" + "}".repeat(2000) + "}",
                "{\"_id\":\"long\",\"" + "k".repeat(60_000) + "\":\"far\"}");
        deployBoth();

        deployment.eventually(() -> assertThat(tables.rows().keySet()).hasSize(3));
        Map<String, Map<String, Object>> rows = tables.rows();
        assertThat(large.equals(rows.get(base + "/large").get("text")))
                .as("the large text is whole")
                .isTrue();
        assertThat(rows.get(base + "/deep")).hasSize(3).containsValue("bottom");
        assertThat(rows.get(base + "/long")).hasSize(3).containsValue("far");
    }

    private void deployBoth() {
        deployment.deploy(deployment.couchDbSource(db));
        deployment.deploy(deployment.postgresqlSink(tables.url));
    }
}
