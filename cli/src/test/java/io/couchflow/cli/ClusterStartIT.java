// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A member starts the command while one node is in trouble. */
@EnabledIfSystemProperty(named = "couchflow.slow", matches = "true", disabledReason = "It takes minutes")
@Timeout(600)
class ClusterStartIT {
    @AutoClose
    private final CouchDbCluster cluster = CouchDbCluster.start();

    private final Database database = cluster.createDatabase();

    @TempDir
    private Path folder;

    @BeforeEach
    void write() {
        cluster.request(
                "PUT",
                "/_users/org.couchdb.user:ana",
                Map.of("name", "ana", "password", "pw", "roles", List.of(), "type", "user"));
        cluster.request("PUT", database.path() + "/_security", Map.of("members", Map.of("names", List.of("ana"))));
        database.put("{\"_id\":\"a\"}");
        cluster.awaitConvergence(database);
    }

    private Run run(String command, String file) {
        String url = cluster.url().replace("://", "://ana:pw@");
        return Run.of(command, "--url", url, "--db", database.name(), "--output", folder + "/" + file);
    }

    @Test
    void aNodeHasJustFrozen() {
        cluster.node(1).freeze();
        run("--once", "copy.sqlite").succeeded();
        assertThat(Run.rows(folder.resolve("copy.sqlite"), database, "SELECT id FROM {t}"))
                .containsExactly("a");
        run("verify", "copy.sqlite").succeeded();
    }

    /** Its empty shards have the default rights, which are an admin's alone. */
    @Test
    void aNodeWasWipedAndStaysBehind() {
        cluster.holdLag();
        cluster.node(1).wipe();
        cluster.node(1).start();
        for (int i = 0; i < 6; i++) {
            run("--once", i + ".sqlite").succeeded();
        }
    }
}
