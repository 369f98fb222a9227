// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
    private static final String ON = "{\"on\": true}";

    private final CouchDb couch = CouchDb.shared();

    @ParameterizedTest
    @ValueSource(ints = {8, 64})
    void pagesOfFourDeliverEveryMatch(int shards) {
        Database database = couch.createDatabase("selector" + shards, shards);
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
    void buriesWhatIsDeletedOrStopsMatchingAndNothingElse() {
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
    void buriesADocumentWhoseFirstRevisionLosesAConflict() {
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

    /** The proxy plays a cluster, in which the filtered feed comes from a copy that is behind. */
    @Test
    void aLaggingCopyDoesNotBringBackWhatWasBuried() {
        Database database = couch.createDatabase();
        database.put(doc("a", "'on':true"));
        String stale = couch.request("GET", database.path() + "/_changes?include_docs=true", null)
                .toString();
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.selector", ON)) {
            database.put(doc("a", "'on':false"));
            mirror.catchUp().close();
            String info = couch.request("GET", database.path(), null).toString().replace("\"n\":1", "\"n\":3");
            proxy.always(request -> request.endsWith(database.path()), Fault.reply(200, info, Map.of()));
            proxy.inject(request -> request.contains("include_docs"), Fault.reply(200, stale, Map.of()));
            assertThat(mirror.catchUp().documents()).isEmpty();
        }
    }

    @Test
    void oneLargeMatchDoesNotShrinkThePagesOfIds() {
        Database database = couch.createDatabase();
        database.put(docs(300, i -> ""));
        database.put(doc("large", "'on':true,'s':'" + "x".repeat(4_000_000) + "'"));
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.selector", ON)) {
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("large");
            assertThat(proxy.requests()).hasSizeLessThan(20);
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
