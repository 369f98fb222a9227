// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The payloads in {@code config/}, with nothing changed but addresses, names and secrets. */
class ShippedConfigsIT {
    @RegisterExtension
    final Deployment deployment = new Deployment();

    private final Database db = CouchDb.shared().createDatabase();
    private final String base = deployment.prefix + db.name();

    @Test
    void eachTypeGetsACompactedTopicOfRawJson() {
        db.put("{\"_id\":\"ann\",\"type\":\"user\"}");
        deployment.deploy(deployment.couchDbSource(db));

        String expected = db.documents().get("ann").toString();
        deployment.eventually(() -> assertThat(Topics.latest(base + "_user")).containsEntry("ann", expected));
        assertThat(Topics.setting(base + "_user", "cleanup.policy")).isEqualTo("compact");
    }
}
