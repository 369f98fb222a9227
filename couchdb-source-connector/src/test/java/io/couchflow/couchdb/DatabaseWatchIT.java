// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseWatchIT {
    @AutoClose
    private final CouchDb couch = CouchDb.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    @AutoClose
    private final Mirror mirror = new Mirror(couch).with("couchdb.url", proxy.url(), "couchdb.poll.interval", "200ms");

    private List<Database> create(int count) {
        return IntStream.range(0, count)
                .parallel()
                .mapToObj(i -> {
                    Database database = couch.createDatabase("user-" + i, 1);
                    database.write(List.of(doc("a", "'n':" + i)));
                    return database;
                })
                .toList();
    }

    private long feedRequests() {
        return proxy.requests().stream()
                .filter(request -> request.contains("/_changes"))
                .count();
    }

    @Test
    void aThousandShareAFewThreadsAndConnectionsAndAreNotReadWhileIdle() {
        Set<Thread> others = FeedFaultsIT.feedThreads();
        couch.request("PUT", "/_node/_local/_config/couchdb/max_dbs_open", "\"2000\"");
        List<Database> databases = create(1000);
        // A look at the databases during their load is slow, and the watch then rests nine times as long.
        mirror.with("couchdb.databases.regex", ".*", "couchdb.poll.interval", "10s")
                .readUntil(() -> mirror.changes.size() == 1000);
        assertThat(mirror.databases).hasSize(1000);

        databases.get(500).put(doc("b", ""));
        mirror.readUntil(() -> mirror.documents("user-500").size() == 2);
        assertThat(feedRequests()).isLessThan(1020);
        assertThat(proxy.peakConcurrency()).isLessThanOrEqualTo(9);
        assertThat(FeedFaultsIT.feedThreads().stream().filter(thread -> !others.contains(thread)))
                .hasSizeLessThanOrEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "2, true", "8, false", "8, true"})
    void findsNewDatabasesAndOutlivesDroppedOnes(String connections, boolean dbUpdates) {
        if (dbUpdates) {
            couch.createDatabase("_global_changes", 1);
        }
        List<Database> databases = create(3);
        couch.createDatabase("other", 1).put(doc("a", ""));
        mirror.with("couchdb.databases.regex", "user-.*", "connections", connections)
                .readUntil(() -> mirror.changes.size() == 3);

        databases.get(0).drop();
        mirror.readUntil(() -> !mirror.warnings.isEmpty());
        couch.createDatabase("user-a/b+c$d(e)-f", 1).put(doc("a", ""));
        databases.get(1).put(doc("b", ""));
        mirror.readUntil(() -> mirror.changes.size() == 5);

        assertThat(mirror.databases).containsOnlyKeys("user-0", "user-1", "user-2", "user-a/b+c$d(e)-f");
        assertThat(mirror.warnings).anyMatch(warning -> warning.contains("\"user-0\" does not exist"));
        assertThat(proxy.requests().stream().anyMatch(request -> request.contains("_db_updates?feed")))
                .isEqualTo(dbUpdates);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDroppedDatabaseGivesUpItsConnectionAndIsKnownAgainIfItReturns(boolean dbUpdates) {
        if (dbUpdates) {
            couch.createDatabase("_global_changes", 1);
        }
        List<Database> databases = create(2);
        if (dbUpdates) {
            // CouchDB lists events in batches. A drop in the same batch as a write is only noticed a minute later.
            await().atMost(Mirror.PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    couch.request("GET", "/_db_updates", null).path("results"))
                            .map(event -> event.path("type").asText() + " "
                                    + event.path("db_name").asText())
                            .contains("created user-0", "updated user-0"));
        }
        mirror.with("couchdb.databases.regex", "user-.*", "connections", "2")
                .readUntil(() -> mirror.changes.size() == 2);

        databases.get(0).drop();
        // Only a task with fewer databases than connections holds a long poll.
        mirror.readUntil(
                () -> proxy.requests().stream().anyMatch(request -> request.matches(".*/user-1/_changes.*longpoll.*")));

        couch.createDatabase("user-0", 1).put(doc("other", ""));
        assertThatThrownBy(() -> mirror.readUntil(() -> false)).hasMessageContainingAll("\"user-0\"", "Reload it.");
    }

    @Test
    void aMemberWhoMayNotListDatabasesFollowsMoreThanItHasConnections() {
        List<Database> databases = create(3);
        couch.request(
                "PUT",
                "/_users/org.couchdb.user:ana",
                Map.of("name", "ana", "password", "pw", "roles", List.of(), "type", "user"));
        databases.forEach(db ->
                couch.request("PUT", db.path() + "/_security", Map.of("members", Map.of("names", List.of("ana")))));
        mirror.with(
                "couchdb.username",
                "ana",
                "couchdb.password",
                "pw",
                "couchdb.databases",
                "user-0, user-1 ,user-2,",
                "connections",
                "2");
        mirror.readUntil(() -> mirror.changes.size() == 3);
        databases.get(2).put(doc("b", ""));
        mirror.readUntil(() -> mirror.changes.size() == 4);
        assertThat(mirror.documents("user-2")).containsOnlyKeys("a", "b");
    }

    @Test
    void fromNowSkipsOnlyWhatWasThereAtTheVeryFirstStart() {
        create(1);
        mirror.with("couchdb.databases.regex", "user-.*", "couchdb.since", "now")
                .catchUp()
                .close();
        couch.createDatabase("user-made-while-down", 1).put(doc("a", ""));
        mirror.readUntil(() -> !mirror.changes.isEmpty());
        assertThat(mirror.documents("user-made-while-down")).containsOnlyKeys("a");
        assertThat(mirror.documents("user-0")).isEmpty();
    }

    @Test
    void aListedDatabaseThatNeverExistedIsAMistake() {
        create(1);
        mirror.with("couchdb.databases", "user-0,usr-1");
        assertThatThrownBy(() -> mirror.readUntil(() -> false)).hasMessageContaining("\"usr-1\" does not exist");
    }
}
