// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewTest {
    private static int databases;

    private final CouchDb couch = CouchDb.shared();

    private Database database(int shards, String mapBody) {
        Database database = couch.createDatabase("view" + databases++, shards);
        define(database, mapBody);
        return database;
    }

    private static void define(Database database, String mapBody) {
        database.put(
                "{\"_id\":\"_design/app\",\"options\":{\"local_seq\":true},\"views\":{\"v\":{\"reduce\":\"_count\",\"map\":"
                        + "\"function (doc) { " + mapBody + " }\"}}}");
    }

    private static Mirror follow(Database database) {
        return Mirror.of(database, "couchdb.view", "app/v", "batch.size", "4");
    }

    private static Map<String, JsonNode> expectedRows(Database database) {
        Map<String, JsonNode> rows = new HashMap<>();
        database.documents().forEach((id, doc) -> {
            if (doc.path("on").asBoolean()) {
                rows.put(id, Mirror.json("{\"n\":" + doc.path("n") + "}"));
            }
        });
        return rows;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            8 | doc._id
            64 | doc._id
            8 | [doc._id, {n: doc.n}]
            1 | doc._local_seq
            1 | [doc._local_seq, doc.n]
            """)
    void pagesOfFourDeliverEveryRowAndBuryTheRest(int shards, String key) {
        Database database = database(shards, "if (doc.on) emit(" + key + ", {n: doc.n})");
        database.put(docs(100, i -> "'n':" + i + ",'on':" + (i % 2 == 0)));
        try (Mirror mirror = follow(database).catchUp()) {
            assertThat(mirror.documents()).hasSize(50).isEqualTo(expectedRows(database));
            assertThat(mirror.changes).hasSize(50);

            CompletableFuture<Void> writes =
                    CompletableFuture.runAsync(() -> RandomWrites.make(database, new Random(1), 60));
            mirror.readUntil(writes::isDone);
            writes.join();
            database.put(doc("d0", "'on':false"));
            database.delete("d2");
            assertThat(mirror.catchUp().documents()).isEqualTo(expectedRows(database));
        }
        database.drop();
    }

    @Test
    void aRecordHoldsOneValueOrAllRows() {
        Database database = database(2, "doc.l.forEach(function (v, i) { emit([doc._id, i], v) })");
        database.put(doc("object", "'l':[{'a':1}]"), doc("scalar", "'l':[null]"), doc("several", "'l':[1,'b']"));
        try (Mirror mirror =
                follow(database).with("couchdb.view", "_design/app/_view/v").catchUp()) {
            assertThat(mirror.documents())
                    .containsOnly(
                            entry("object", Mirror.json("{\"a\":1}")),
                            entry("scalar", Mirror.json("{\"value\":null}")),
                            entry("several", Mirror.json("""
                                    {"rows":[{"key":["several",0],"value":1},{"key":["several",1],"value":"b"}]}""")));
        }
    }

    @ParameterizedTest
    @CsvSource({"doc._id, 100", "[doc._id], 100", "doc._id, 2", "[doc._id], 2"})
    void idsThatCollateAlikeKeepTheirOwnRowsInLookupsAndScans(String key, String batchSize) {
        Database database = database(1, "emit(" + key + ", {n: doc.n})");
        List<String> ids = List.of("\u00e9", "e\u0301", "a", "a\u0001", "A");
        database.put(ids.stream()
                .map(id -> doc(id, "'on':true,'n':" + ids.indexOf(id)))
                .toList());
        try (Mirror mirror = follow(database).with("batch.size", batchSize).catchUp()) {
            assertThat(mirror.documents()).isEqualTo(expectedRows(database));
        }
    }

    @Test
    void aBacklogIsScannedInPagesThatDoNotTearADocument() {
        Database database = database(2, "for (var i = 0; i < 7; i++) emit(doc._id, i)");
        database.put(docs(3000, i -> ""));
        try (Mirror mirror = follow(database).with("batch.size", "500").catchUp()) {
            assertThat(mirror.changes).hasSize(3000);
            assertThat(mirror.documents().values())
                    .hasSize(3000)
                    .allMatch(value -> value.path("rows").size() == 7);
        }
    }

    @Test
    void refusesAJoinViewWhoseForeignKeysLieBetweenTheSamples() {
        Database database = database(2, "emit([doc.customer || doc._id, 0], 1)");
        database.put(docs(9, i -> ""));
        database.put(doc("order", "'customer':'d5'"));
        try (Mirror mirror = follow(database).with("batch.size", "100")) {
            assertThatThrownBy(mirror::catchUp).hasMessageContaining("the rows of \"order\" cannot be found");
        }
    }

    @Test
    void refusesRawCollation() {
        Database database = couch.createDatabase();
        database.put(doc(
                "_design/app", "'views':{'v':{'options':{'collation':'raw'},'map':'function (d) { emit(d._id) }'}}"));
        try (Mirror mirror = follow(database)) {
            assertThatThrownBy(mirror::catchUp).hasMessageContaining("raw collation");
        }
    }

    @Test
    void aDatabaseThatARegexFindsMayGetItsViewLater() {
        Database database = couch.createDatabase();
        database.put(doc("a", ""));
        try (Mirror mirror =
                follow(database).with("couchdb.databases", "", "couchdb.databases.regex", database.name())) {
            mirror.readUntil(() -> !mirror.warnings.isEmpty());
            define(database, "emit(doc._id, {})");
            mirror.readUntil(() -> mirror.documents(database.name()).containsKey("a"));
        }
    }

    @Test
    void aChangedMapFunctionIsNoticedAndReadAgain() {
        Database database = database(2, "if (doc.n == 1) emit(doc._id, {})");
        database.put(doc("one", "'n':1"), doc("two", "'n':2"));
        try (Mirror mirror = follow(database).catchUp()) {
            define(database, "if (doc.n == 2) emit(doc._id, {})");
            mirror.readUntil(() -> mirror.documents().keySet().equals(Set.of("two")));
            assertThat(mirror.warnings).singleElement().asString().contains("changed");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            emit(doc._local_seq, 1) | change emit(doc._local_seq, value) to emit(doc._id, value)
            var key = doc._local_seq; emit(key, 1) | change emit(doc._local_seq, value) to emit(doc._id, value)
            emit(doc.email, 1) | is not keyed by id
            """)
    void refusesAViewThatItCouldNotFollowExactly(String map, String advice) {
        Database database = database(2, map);
        database.put(doc("a", "'email':'x'"));
        try (Mirror mirror = follow(database)) {
            assertThatThrownBy(mirror::catchUp).hasMessageContaining(advice);
            assertThat(mirror.changes).isEmpty();
        }
    }
}
