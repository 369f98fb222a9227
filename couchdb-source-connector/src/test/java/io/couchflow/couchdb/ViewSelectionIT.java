// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewSelectionIT {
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
            8 | [doc._id, {n: doc.n}]
            1 | doc._local_seq
            1 | [doc._local_seq, doc.n]
            """)
    void pagesOfFourDeliverEveryRowAndTombstonesForTheRest(int shards, String key) {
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

    @Test
    void aLoneRowKeepsAKeyThatSaysMoreThanTheId() {
        Database database = database(2, "emit([doc.customer || doc._id, 0], {n: 1})");
        database.put(doc("ann", ""), doc("order", "'customer':'ann'"));
        try (Mirror mirror = follow(database).catchUp()) {
            assertThat(mirror.documents())
                    .containsOnly(
                            entry("ann", Mirror.json("{\"n\":1}")),
                            entry("order", Mirror.json("{\"key\":[\"ann\",0],\"value\":{\"n\":1}}")));
        }
    }

    @Test
    void followsAViewOfAPartitionedDatabase() {
        Database database = couch.database("partitioned" + databases++);
        couch.request("PUT", database.path() + "?partitioned=true", null);
        database.put(
                doc("_design/app", "'views':{'v':{'map':'function (doc) { if (doc.on) emit(doc._id, {n: doc.n}) }'}}"),
                doc("a:1", "'on':true,'n':1"),
                doc("b:1", "'on':true,'n':2"),
                doc("b:2", "'n':3"));
        try (Mirror mirror = follow(database).catchUp()) {
            assertThat(mirror.documents()).hasSize(2).isEqualTo(expectedRows(database));
        }
    }

    @Test
    void halfASurrogatePairIsReplacedAndDeepDocumentsAreMapped() {
        Database database = database(1, "emit(doc._id, [doc.s.charAt(0), doc.s.slice(2)])");
        database.put(doc("a", "'s':'😀\\\\ud83d'"));
        database.write(List.of(doc("deep", "'s':'abc','d':" + "[".repeat(10_000) + "]".repeat(10_000))));
        try (Mirror mirror = follow(database).catchUp()) {
            assertThat(mirror.documents().get("a").path("value"))
                    .extracting(JsonNode::asText)
                    .containsExactly("\uFFFD", "\\ud83d");
            assertThat(mirror.documents()).containsKey("deep");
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

    /** The proxy serves the design documents, some of which only another server's engine would accept. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            erlang     | fun({Doc}) -> ok end.                            | it is written in "erlang"
            javascript | function (d) { for each (var x in d) emit(x) }   | not standard JavaScript at line 1
            javascript | function named(d) { emit(d._id) }                | does not end in a function without a name
            javascript | function (d) { emit(d._id, uneval(d)) }          | "a", it uses uneval, which only SpiderMonkey has
            javascript | function (d) { emit(d._id, d.s.toSource()) }     | "a", it uses toSource
            javascript | function (d) { (function f() { f() })() }        | "a", it recursed too deeply
            javascript | function (d) { throw 'fatal_error' }             | "a", it threw a fatal error
            javascript | function (d) { var v = {}; v.v = v; emit(1, v) } | "a", it emitted a value that has no JSON
            """)
    void refusesByNameWhatItCannotRun(String language, String map, String cause) {
        Database database = couch.createDatabase();
        database.put(doc("a", "'s':'private'"));
        String design = Mirror.text(Map.of("language", language, "views", Map.of("v", Map.of("map", map))));
        try (FaultProxy proxy = FaultProxy.start(couch.url());
                Mirror mirror = follow(database).with("couchdb.url", proxy.url())) {
            proxy.always(request -> request.endsWith("/_design/app"), Fault.reply(200, design, Map.of()));
            assertThatThrownBy(mirror::catchUp)
                    .hasMessageContainingAll("app/v", cause)
                    .hasMessageNotContaining("private");
            assertThat(mirror.changes).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, false", "8, false", "8, true"})
    void aDocumentHasTheLocalSeqThatTheServerGivesIt(int shards, boolean partitioned) {
        Database database = couch.database("view" + databases++);
        couch.request("PUT", database.path() + "?q=" + shards + "&partitioned=" + partitioned, null);
        List<String> ids =
                IntStream.range(0, 30).mapToObj(i -> "é" + i % 7 + ":" + i).toList();
        database.put(ids.stream().map(id -> doc(id, "")).toList());
        define(database, "emit(doc._local_seq, {seq: doc._local_seq})");
        try (Mirror mirror = follow(database).catchUp()) {
            database.put(doc(ids.get(3), "'n':1"));
            assertThat(mirror.catchUp().documents()).hasSize(30).allSatisfy((id, value) -> {
                String path = database.path() + "/" + URLEncoder.encode(id, UTF_8) + "?local_seq=true";
                assertThat(value)
                        .isEqualTo(Mirror.json(
                                "{\"seq\":" + couch.request("GET", path, null).path("_local_seq") + "}"));
            });
        }
    }
}
