// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.errors.ServerException;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CouchflowIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    private Couchflow start(String name) {
        return Couchflow.fromCouchDb(CouchDb.shared().urlWithCredentials(), name)
                .output(folder.resolve("copy.sqlite").toString())
                .start();
    }

    @Test
    void whenADropLeavesFewerDatabasesThanConnectionsTheOthersAreStillFollowed() throws Exception {
        Database dropped = CouchDb.shared().createDatabase(database.name() + "2", 1);
        database.put("{\"_id\":\"a\"}");
        List<String> warnings = new CopyOnWriteArrayList<>();
        try (Couchflow copy = Couchflow.fromCouchDb(CouchDb.shared().urlWithCredentials())
                .set("couchdb.databases.regex", database.name() + ".*")
                .set("connections", "2")
                .set("couchdb.poll.interval", "100ms")
                .output(folder.resolve("copy.sqlite").toString())
                .onWarning(warnings::add)
                .start()) {
            copy.awaitCaughtUp(PATIENCE);
            dropped.drop();
            await().atMost(PATIENCE).until(() -> !warnings.isEmpty());
            database.put("{\"_id\":\"b\"}");
            // Without a hint or a long poll, a feed is next read after two and a half minutes or more.
            await().atMost(PATIENCE)
                    .until(() -> copy.query("SELECT id FROM " + database.name()).size() == 2);
        }
    }

    @Test
    void followsLiveChangesAndFreesTheTargetWhenClosed() throws Exception {
        String count = "SELECT count(*) AS n FROM " + database.name();
        for (int documents = 1; documents <= 2; documents++) {
            try (Couchflow copy = start(database.name())) {
                copy.awaitCaughtUp(PATIENCE);
                database.put("{\"_id\":\"d" + documents + "\"}");
                List<Map<String, Integer>> expected = List.of(Map.of("n", documents));
                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(copy.query(count)).isEqualTo(expected));
            }
        }
    }

    @Test
    void whatEndsTheCopyReachesTheCaller() throws InterruptedException, TimeoutException {
        try (Couchflow copy = start("missing")) {
            assertThatThrownBy(() -> copy.awaitCaughtUp(PATIENCE)).hasMessageContaining("\"missing\" does not exist");
        }
        try (Couchflow copy = start(database.name())) {
            copy.awaitCaughtUp(PATIENCE);
            database.drop();
            await().atMost(PATIENCE)
                    .untilAsserted(() ->
                            assertThatThrownBy(() -> copy.query("SELECT 1")).isInstanceOf(ServerException.class));
        }
    }
}
