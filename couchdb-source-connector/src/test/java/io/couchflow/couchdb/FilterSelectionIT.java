// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.FaultProxy;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class FilterSelectionIT {
    private static final String ON = "{\"on\": true}";

    private final CouchDb couch = CouchDb.shared();

    @Test
    void fullPagesOfAListOfIdsLoseNone() {
        Database database = couch.createDatabase("ids64", 64);
        database.put(docs(200, i -> "'on':" + (i % 2 == 0)));
        String ids = String.join(",", matching(database).keySet());
        try (Mirror mirror = Mirror.of(database, "couchdb.ids", ids, "batch.size", "4")) {
            assertThat(mirror.catchUp().documents()).isEqualTo(matching(database));
        }
        database.drop();
    }

    @Test
    void pagesOfFourDeliverEveryMatch() {
        Database database = couch.createDatabase("selector8", 8);
        database.put(docs(400, i -> "'on':" + (i % 2 == 0)));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", ON, "batch.size", "4")) {
            assertThat(mirror.catchUp().documents()).hasSize(200).isEqualTo(matching(database));
            assertThat(mirror.changes).hasSize(200);

            mirror.close();
            database.put(docs(60, i -> "'on':" + (i % 3 == 0)));
            assertThat(mirror.catchUp().documents()).isEqualTo(matching(database));
            assertThat(mirror.tombstones()).hasSize(40);
            assertThat(mirror.warnings).isEmpty();
        }
        database.drop();
    }

    @Test
    void onlyWhatIsDeletedOrStopsMatchingGetsATombstone() {
        Database database = couch.createDatabase();
        database.put(
                doc("stops", "'on':true"),
                doc("deleted", "'on':true"),
                doc("stays", "'on':true"),
                doc("never", "'on':false"));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", ON).catchUp()) {
            database.put(
                    doc("stops", ""), doc("stays", "'on':true,'n':2"), doc("deleted", "'on':true,'_deleted':true"));
            mirror.readUntil(() -> mirror.documents().equals(matching(database)));
            assertThat(mirror.catchUp().tombstones()).containsExactlyInAnyOrder("stops", "deleted");
        }
    }

    @Test
    void aDocumentWhoseFirstRevisionLosesAConflictGetsATombstone() {
        Database database = couch.createDatabase();
        Consumer<String> replicate = doc ->
                couch.request("POST", database.path() + "/_bulk_docs", "{\"new_edits\":false,\"docs\":[" + doc + "]}");
        replicate.accept(doc("a", "'_rev':'1-a','on':true"));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", ON).catchUp()) {
            assertThat(mirror.documents()).containsOnlyKeys("a");
            replicate.accept(doc("a", "'_rev':'1-b','on':false"));
            assertThat(mirror.catchUp().documents()).isEmpty();
        }
    }

    @Test
    void aBacklogOfUpdatesIsReadOnce() {
        Database database = couch.createDatabase();
        database.put(docs(300, i -> "'on':true"));
        database.put(docs(300, i -> "'on':" + (i % 3 == 0)));
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror =
                        Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.selector", ON, "batch.size", "70")) {
            assertThat(mirror.catchUp().documents()).isEqualTo(matching(database));
            assertThat(proxy.requests())
                    .filteredOn(request -> request.contains("/_changes") && !request.contains("longpoll"))
                    .hasSizeBetween(3, 5)
                    .satisfiesOnlyOnce(request -> assertThat(request).contains("since=0&"));
        }
    }

    @Test
    void aSelectorSeesConflictsThatAreNotSent() {
        Database database = couch.createDatabase();
        List.of("'a','_rev':'1-a'", "'a','_rev':'1-b'", "'b','_rev':'1-a'")
                .forEach(fields -> database.replicate(("{'_id':" + fields + "}").replace('\'', '"')));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", "{\"_conflicts\":{\"$exists\":true}}")) {
            assertThat(mirror.catchUp().documents()).isEqualTo(Map.of("a", Mirror.json(doc("a", "'_rev':'1-b'"))));
            assertThat(mirror.with("couchdb.include.conflicts", "true")
                            .catchUp()
                            .documents())
                    .isEqualTo(Map.of("a", Mirror.json(doc("a", "'_rev':'1-b','_conflicts':['1-a']"))));
        }
    }

    @Test
    void aSelectorSeesStubsAndOnlyTheMatchesAttachmentsAreRead() {
        Database database = couch.createDatabase();
        database.put(
                doc("small", "'_attachments':{'f':{'data':'aGk='}}"),
                doc("large", "'_attachments':{'f':{'data':'aGVsbG8='}}"));
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.include.attachments", "true")
                        .with("couchdb.selector", "{\"_attachments.f.length\":{\"$lt\":3}}")) {
            JsonNode whole =
                    couch.request("GET", database.path() + "/_all_docs?include_docs=true&attachments=true", null);
            assertThat(mirror.catchUp().documents()).isEqualTo(Map.of("small", whole.at("/rows/1/doc")));
            assertThat(proxy.requests()).noneMatch(request -> request.matches(".*_changes.*attachments.*"));
        }
    }

    @Test
    void aChangedSelectorIsReadAgainButANewLayoutIsNot() {
        Database database = couch.createDatabase();
        database.put(doc("a", "'on':true"), doc("b", "'on':false"));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", ON).catchUp()) {
            assertThat(mirror.with("couchdb.selector", "{\r\n \"on\":true }").catchUp().changes)
                    .hasSize(1);
            assertThat(mirror.with("couchdb.selector", "{\"on\":false}")
                            .catchUp()
                            .documents())
                    .containsOnlyKeys("b");
            assertThat(mirror.with("couchdb.selector", "").catchUp().documents())
                    .containsOnlyKeys("a", "b");
        }
    }

    @Test
    void followsAListOfIds() {
        Database database = couch.createDatabase();
        database.put(doc("a", "'on':true"), doc("b", ""), doc("c,d", "'on':true"), doc("other", ""));
        database.put(doc("other", "'on':true"));
        try (Mirror mirror = Mirror.of(database, "couchdb.ids", "a , b,later").catchUp()) {
            assertThat(mirror.documents()).containsOnlyKeys("a", "b");
            database.delete("a");
            database.put(doc("later", ""));
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("b", "later");
            assertThat(mirror.tombstones()).containsExactly("a");
            database.put(doc("other", ""), doc("b", "'n':2"));
            mirror.readUntil(() -> mirror.documents().get("b").has("n"));

            assertThat(mirror.with("couchdb.ids", "[\"b\", \"c,d\"]", "couchdb.selector", ON)
                            .catchUp()
                            .documents())
                    .containsOnlyKeys("c,d");
        }
    }

    @Property(tries = 3, seed = "1", shrinking = ShrinkingMode.OFF)
    void endsEqualToTheMatchesUnderLiveWritesAndRestarts(@ForAll long seed) {
        Database database = couch.createDatabase();
        Random random = new Random(seed);
        CompletableFuture<Void> writes =
                CompletableFuture.runAsync(() -> RandomWrites.make(database, new Random(seed), 150));
        try (Mirror mirror = Mirror.of(database, "couchdb.selector", ON, "batch.size", "3")) {
            while (!writes.isDone()) {
                int target = mirror.changes.size() + 1 + random.nextInt(15);
                mirror.readUntil(() -> mirror.changes.size() >= target || writes.isDone());
                mirror.close();
            }
            writes.join();
            assertThat(mirror.catchUp().documents()).isEqualTo(matching(database));
        }
    }

    private static Map<String, JsonNode> matching(Database database) {
        return Maps.filterValues(database.documents(), doc -> doc.path("on").asBoolean());
    }
}
