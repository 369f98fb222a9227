// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.feed.Mark;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoreDetectorIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    @AutoClose
    private final Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.timeout", "2s");

    private void recreate(List<String> documents) {
        database.drop();
        couch.createDatabase(database.name(), 2).put(documents);
    }

    @Test
    void aRecreatedDatabaseStopsTheFeedEvenWithTheSameDocuments() {
        database.put(doc("a", ""));
        mirror.catchUp().close();
        long created = Long.parseLong(mirror.position().marks().get("instance"));
        await().until(() -> Instant.now().getEpochSecond() > created);
        recreate(List.of(doc("a", "")));
        if (couch.isAtLeast("3.3")) {
            assertThatThrownBy(mirror::catchUp)
                    .hasMessageContainingAll(database.name(), "deleted and created again", "Reload it.");
        } else {
            // Such a server does not say when a database was created.
            assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
        }
    }

    @Test
    void isNoticedWithoutAnInstanceTimeAsBeforeCouchDb33() {
        database.put(doc("vanishes", ""));
        mirror.catchUp().close();
        mirror.positions.put(database.name(), mirror.position().with(Mark.text("instance"), "0"));
        recreate(docs(10, i -> ""));
        assertThatThrownBy(mirror::catchUp).hasMessageContaining("no longer has revision");
    }

    @Test
    void anEarlierPurgeDoesNotHideARecreation() {
        database.put(doc("purged", ""), doc("vanishes", ""));
        database.purge("purged");
        mirror.catchUp().close();
        mirror.positions.put(database.name(), mirror.position().with(Mark.text("instance"), "0"));
        recreate(docs(10, i -> ""));
        assertThatThrownBy(mirror::catchUp).hasMessageContaining("created again");
    }

    @Test
    void readsARecreatedDatabaseAgainOnRequest() {
        database.put(docs(5, i -> ""));
        mirror.with("couchdb.on.replaced", "Reread").catchUp().close();
        recreate(List.of(doc("new", "")));
        assertThat(mirror.catchUp().documents()).containsKey("new");
        assertThat(mirror.warnings).singleElement().asString().contains("read again");
    }

    @Test
    void aRestoredDatabaseStopsTheFeedAlsoOnceItsCountersHaveCaughtUp(@TempDir Path backup) {
        try (CouchDb own = CouchDb.start();
                Mirror follower = new Mirror(own).with("couchdb.databases", "shop")) {
            Database shop = own.createDatabase("shop", 2);
            shop.put(doc("kept", ""));
            own.restart(data -> copyFiles(data.resolve("shards"), backup));
            shop.put(docs(15, i -> "'lost':true"));
            follower.catchUp().close();
            own.restart(data -> copyFiles(backup, data.resolve("shards")));
            assertThatThrownBy(follower::catchUp)
                    .hasMessageContainingAll("restored from a backup", "1 updates, but 16");

            shop.put(docs(45, i -> "'lost':false"));
            assertThatThrownBy(follower::catchUp)
                    .hasMessageContainingAll("restored from a backup", "no longer has revision");
        }
    }

    @Test
    void aReplicaThatIsBehindForAMomentIsNoRestore() {
        String behind = couch.request("GET", database.path(), null).toString();
        database.put(docs(5, i -> ""));
        mirror.catchUp().close();
        proxy.inject(request -> request.endsWith(database.path()), Fault.reply(200, behind, Map.of()));
        database.put(doc("next", ""));
        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
    }

    @Test
    void aReplayIsToleratedAndCounted() {
        database.put(docs(5, i -> ""));
        mirror.catchUp().close();
        String fromZero = couch.request("GET", database.path() + "/_changes?include_docs=true", null)
                .toString();
        proxy.inject(request -> request.contains("/_changes"), Fault.reply(200, fromZero, Map.of()));
        assertThat(mirror.catchUp().changes).hasSize(10);
        assertThat(mirror.position().marks().get("replays")).isEqualTo("1");
    }

    @Test
    void anIdleFeedDoesNotLookForTheLastRevisionAtEachWake() {
        database.put(doc("a", ""));
        mirror.with("couchdb.timeout", "200ms").catchUp();
        mirror.readUntil(() -> count("longpoll") >= 4 || !mirror.warnings.isEmpty());
        assertThat(count("_all_docs")).isLessThanOrEqualTo(mirror.warnings.size());
    }

    private long count(String part) {
        return proxy.requests().stream()
                .filter(request -> request.contains(part))
                .count();
    }

    private static void copyFiles(Path from, Path to) {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.write(copy, Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
