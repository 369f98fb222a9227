// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rows that map functions give here, against the index that the real server builds from them. */
class ViewAgreementIT {
    /** {@code -Dviews.documents=20000 -Dviews.seed=2} makes a longer run. */
    private static final int DOCUMENTS = Integer.getInteger("views.documents", 120);

    private static final List<String> TEXTS = List.of(
            "",
            "a",
            "A",
            "b",
            "B",
            "aa",
            "a b",
            "a-b",
            "_",
            "~",
            "10",
            "9",
            "é",
            "z",
            "Z",
            "ß",
            "ss",
            "ö",
            "Ω",
            "я",
            "中",
            "😀",
            " x ",
            "a\"b\\",
            "line\nbreak",
            "2024-02-29T23:59:59Z",
            "2024-02-29",
            "2024-02-29T10:00:00.5+05:30",
            "2024/02/29 15:52:20 +0000",
            "2024-02-29 15:52:20",
            "Thu, 29 Feb 2024 15:52:20 GMT",
            "1e3",
            "0x1f");

    private static final List<String> NUMBERS = List.of(
            "0",
            "1",
            "-1",
            "2",
            "10",
            "1.0",
            "1.5",
            "-0.25",
            "0.1",
            "1e21",
            "1e-7",
            "123456789012",
            "9007199254740993");

    private static final Map<String, Object> LIBRARY = Map.of(
            "twice", "var add = require('./sums/add'); exports.of = function (x) { return add(x, x) }",
            "one", "exports.value = 1",
            "sums", Map.of("add", "module.exports = function (a, b) { return [a, b, require('../one').value] }"));

    private static final List<String> FUNCTIONS = List.of(
            "function (doc) { emit(doc._id, doc) }",
            "function(doc){emit(doc._id)};",
            "function (doc) { if (doc.a) emit(doc._id, {a: doc.a, b: doc.b, none: undefined, f: function () {}}) }",
            "function (doc) { emit(doc._id, {first: 1}); emit([doc._id, 1], doc.a.b.c) }",
            "function (doc) { doc.list.forEach(function (x) { emit(doc._id, x) }) }",
            "function (doc) { for (var i in doc.list) emit([doc._id, doc.list[i]], i) }",
            "function (doc) { emit(doc.a, doc.b) }",
            "function (doc) { emit(doc._id, [doc.a + doc.b, doc.a * 3, doc.a / doc.b, doc.a < doc.b, doc.a == doc.b]) }",
            "function (doc) { doc.a = 'changed'; delete doc.b; emit(doc._id, [doc.a, doc.b]) }",
            "function (doc) { 'use strict'; if (doc.b) doc.a = 1; emit(doc._id, doc.a) }",
            "function (doc) { doc.list.push(1); emit(doc._id, doc.list) }",
            "function (doc) { emit(doc._id, [isArray(doc.a), sum(doc.list), toJSON(doc.b), typeof doc.a]); log(doc) }",
            "function (doc) { var m = /^(\\w)(.*?)\\s*$/i.exec(doc.a); if (m) emit(doc._id, [m[1].toUpperCase(), m[2]]) }",
            "function (doc) { emit(doc._id, [parseInt(doc.a), parseFloat(doc.a).toFixed(2), Number(doc.b), Math.round(doc.b)]) }",
            "function (doc) { if (typeof doc.a == 'string') emit(doc._id, [doc.a.length, doc.a.split(/\\W/), doc.a.trim()]) }",
            "function (doc) { if (typeof doc.a == 'string' && /2024/.test(doc.a)) emit(doc._id, {at: new Date(doc.a), day: new Date(doc.a).getUTCDay()}) }",
            "function (doc) { emit(doc._id, require('views/lib/twice').of(doc.a)) }",
            "function (doc) { if (doc.b) require('views/lib/absent'); emit(doc._id, 1) }",
            "// A helper first.\nvar kind = function (x) { return typeof x };\nfunction wrap(x) { return [x] }\nfunction (doc) { emit(doc._id, wrap(kind(doc.a))) } // done",
            "(doc) => { const { a, list = [] } = doc; for (const x of list) { let y = [x, a]; emit([doc._id, `${typeof x}`], y) } }",
            "function (doc) { emit(doc._id, [doc._conflicts, doc._deleted_conflicts, doc._attachments, doc._local_seq]) }");

    private final Random random = new Random(Long.getLong("views.seed", 1));
    private final CouchDb couch = CouchDb.shared();

    @Test
    void everyFunctionGivesTheServersRows() {
        Database database = couch.createDatabase("agreement", 1);
        database.write(IntStream.range(0, DOCUMENTS).mapToObj(this::document).toList());
        database.put(doc("attached", "'_attachments':{'a.txt':{'content_type':'text/plain','data':'aGk='}}"));
        for (String rev : List.of("'1-a'", "'1-b'", "'1-c'", "'1-d','_deleted':true", "'2-e','_deleted':true")) {
            database.replicate(doc("conflicted", "'_rev':" + rev));
        }
        Map<String, Object> views = new HashMap<>(Map.of("lib", LIBRARY));
        IntStream.range(0, FUNCTIONS.size()).forEach(i -> views.put("v" + i, Map.of("map", FUNCTIONS.get(i))));
        database.put(Mirror.text(Map.of("_id", "_design/app", "options", Map.of("local_seq", true), "views", views)));

        for (int i = 0; i < FUNCTIONS.size(); i++) {
            try (Mirror mirror = Mirror.of(database, "couchdb.view", "app/v" + i)) {
                assertThat(mirror.catchUp().documents())
                        .as(FUNCTIONS.get(i))
                        .containsExactlyInAnyOrderEntriesOf(recordsOnServer(database, "v" + i));
            }
        }
    }

    private Map<String, JsonNode> recordsOnServer(Database database, String view) {
        Map<String, ArrayNode> rows = new HashMap<>();
        for (JsonNode row : couch.request("GET", database.path() + "/_design/app/_view/" + view, null)
                .path("rows")) {
            rows.computeIfAbsent(row.path("id").asText(), id -> JsonNodeFactory.instance.arrayNode())
                    .add(((ObjectNode) row).without("id"));
        }
        Map<String, JsonNode> records = new HashMap<>();
        rows.forEach((id, emitted) -> records.put(id, Mirror.json(record(id, emitted))));
        return records;
    }

    private static String record(String id, ArrayNode rows) {
        JsonNode key = rows.at("/0/key");
        JsonNode value = rows.at("/0/value");
        if (rows.size() > 1) {
            return "{\"rows\":" + rows + "}";
        }
        if (!id.equals((key.isArray() ? key.path(0) : key).textValue())) {
            return rows.get(0).toString();
        }
        return value.isObject() ? value.toString() : "{\"value\":" + value + "}";
    }

    private String document(int number) {
        StringBuilder json = new StringBuilder("{\"_id\":\"d" + number + "\"");
        for (String field : List.of("a", "b", "list")) {
            if (random.nextInt(6) > 0) {
                json.append(",\"").append(field).append("\":");
                json.append(field.equals("list") ? array(2, 6) : value(2));
            }
        }
        return json + "}";
    }

    private String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 6 : 8)) {
            case 0 -> List.of("null", "true", "false").get(random.nextInt(3));
            case 1, 2 -> NUMBERS.get(random.nextInt(NUMBERS.size()));
            case 6 -> array(depth - 1, 3);
            case 7 -> "{\"" + "bB".charAt(random.nextInt(2)) + "\":" + value(depth - 1) + "}";
            default -> Mirror.text(TEXTS.get(random.nextInt(TEXTS.size())));
        };
    }

    private String array(int depth, int most) {
        return Stream.generate(() -> value(depth))
                .limit(random.nextInt(most))
                .toList()
                .toString();
    }
}
