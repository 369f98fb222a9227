// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Documents that some target would merge, round, guess at or refuse. They may be split by {@code type}, and
 * {@link RecordedCopy} compares the rows with them.
 */
public final class AwkwardDocuments {
    private static final String FIRST = """
            {"_id":"a","n":1}
            {"_id":"A","n":2}
            {"_id":"á","n":3}
            {"_id":"a\\u0301","n":4}
            {"_id":"a ","n":5}
            {"_id":"007","n":6}
            {"_id":"7","n":7}
            {"_id":"😀","n":8}
            {"_id":"😁","n":9}
            {"_id":"it's \\"x\\"; --/?#%\\\\","n":10}
            {"_id":"nul\\u0000","n":11}
            {"_id":"nul␀","n":12}
            {"_id":"bare"}
            {"_id":"empty","null":null,"object":{},"array":[],"text":""}
            {"_id":"drift:1","type":"drift","v":1,"when":"2024-02-29","shape":{"x":1}}
            {"_id":"drift:2","type":"drift","v":2.5,"when":"n/a","shape":"flat"}
            {"_id":"drift:3","type":"drift","v":"007","when":"2024-02-29T10:00:00Z","shape":[1,"x",{"y":null}]}
            {"_id":"drift:4","type":"drift","v":true,"when":1709164800000,"shape":{"x":{"y":false}}}
            {"_id":"drift:5","type":"drift","v":9007199254740993}
            {"_id":"drift:6","type":"drift","v":12345678901234567890123}
            {"_id":"numbers","type":"numbers","max":9223372036854775807,"min":-9223372036854775808,"odd":16777217,\
            "fine":0.30000000000000004,"huge":1.7976931348623157e308,"tiny":2.2250738585072014e-308,"in":[9007199254740993]}
            {"_id":"names","type":"names","name":1,"Name":2,"näme":3,"a":{"b":4},"a_b":5,"a.b":6,"":7,"2nd":8,"größe":9,\
            "имя":10,"名前":11,"𠮷":12,"😀":13,"नाम":14,"a\\"b`c'd":15,"x); DROP TABLE t; --":16,"?":17,":p":18}
            {"_id":"reserved","type":"names","id":1,"rev":2,"order":3,"select":4,"xmin":5,"op":"t","new":6,"rowid":7,\
            "$id":8,"$source":9,"$routing":10,"$nested path":11,"$deleted":12,"$sequence":13,"$file name":14,"$extra":15,\
            "$tsid":16,"$data stream timestamp":17,"$type":18,"$primary term":19,"$feature":20,"db_row_id":21,\
            "$$soft deletes":22}
            {"_id":"texts","type":"Größe-2","nul":"a\\u0000b","list":["\\u0000"],"emoji":"👩‍👩‍👧","lines":"a\\r\\n\\tb\\\\n ",\
            "quotes":"'\\"`;--?","truth":"true","nothing":"null","json":"{\\"a\\":1}"}
            {"_id":"shrinks","type":"order","total":5,"address":{"zip":"007"},"basket":[1]}
            {"_id":"moves","type":"order","total":6}
            {"_id":"goes","type":"order","total":7}
            """;

    private static final String LATER = """
            {"_id":"a","n":"one"}
            {"_id":"gone","n":13}
            {"_id":"drift:1","type":"drift","v":[1],"when":null}
            {"_id":"drift:3","type":"drift","v":7}
            {"_id":"shrinks","type":"order"}
            {"_id":"moves","type":"user","total":8}
            """;

    private AwkwardDocuments() {}

    /** What {@link #load} leaves in a database. */
    public static List<String> documents() {
        List<String> documents = new ArrayList<>(FIRST.lines().toList());
        for (String id : List.of("i".repeat(512), "i".repeat(600) + "1", "i".repeat(600) + "2", "é".repeat(300))) {
            documents.add("{\"_id\":\"" + id + "\",\"n\":" + documents.size() + "}");
        }
        documents.add(large("large", "text"));
        documents.add("{\"_id\":\"long keys\",\"type\":\"names\",\"%s1\":1,\"%<s2\":2,\"%s\":3}"
                .formatted("k".repeat(70), "ж".repeat(40)));
        documents.add(IntStream.range(0, 260)
                .mapToObj(i -> "\"k%d\":\"a value of about forty bytes, number %<d\"".formatted(i))
                .collect(joining(",", "{\"_id\":\"wide\",\"type\":\"wide\",", "}")));
        return documents;
    }

    /** Fills an empty database, whose feed then begins with a delete if it has one shard. */
    public static void load(Database db) {
        db.put("{\"_id\":\"gone\"}");
        db.delete("gone");
        db.put(documents());
    }

    /** After {@link #load}: values vanish or change their kind, and documents move, go and come back. */
    public static void edit(Database db) {
        db.put(Stream.concat(LATER.lines(), Stream.of(large("large", "another")))
                .toList());
        db.delete("A", "goes", "😀", "nul\0", "i".repeat(600) + "1");
    }

    /** Past MySQL's TEXT, and one word past Lucene's longest term. */
    private static String large(String id, String field) {
        return "{\"_id\":\"%s\",\"type\":\"large\",\"%s\":\"%s\"}".formatted(id, field, "ü".repeat(40_000));
    }
}
