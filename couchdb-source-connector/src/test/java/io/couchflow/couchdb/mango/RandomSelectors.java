// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Selectors and documents, as JSON, made of so few parts that they often meet. Some selectors are invalid. */
record RandomSelectors(Random random) {
    private static final String[] KEYS = {"a", "a", "a", "b", "b", "A", "0", "a.b", "$c", "é"};
    private static final String[] FIELDS = {
        "a",
        "a",
        "a",
        "a",
        "b",
        "b",
        "a.a",
        "a.b",
        "a.0",
        "a.1",
        "b.+0",
        "a.-0",
        "a.01",
        "a.-1",
        "a.0.a",
        "a\\\\.b",
        "\\\\$c",
        "\\\\a",
        "é",
        "_id",
        "_id",
        "_deleted",
        "missing",
        "a.99999999999",
        ""
    };
    private static final String[] STRINGS = {
        "",
        "a",
        "A",
        "b",
        "B",
        "ab",
        "aB",
        "Ab",
        "a b",
        "a-b",
        "a_b",
        "10",
        "9",
        "é",
        "e\\u0301",
        "e",
        "É",
        "ß",
        "ss",
        "a\\u0000",
        "a\\u200b",
        "a\\t",
        "\\r\\n",
        "\\r",
        "ａ",
        "я",
        "中",
        "😀",
        "\\uffee",
        "\\uffff",
        "d1",
        "D1",
        "~",
        "$"
    };
    private static final String[] SCALARS = {
        "null",
        "true",
        "false",
        "0",
        "0.0",
        "1",
        "1.0",
        "2",
        "-3",
        "7",
        "1.5",
        "1e2",
        "100",
        "9007199254740992.0",
        "9007199254740993",
        "1e22",
        "10000000000000000000000",
        "10000000000000000000001",
        "-10000000000000000000001"
    };

    String document(int number) {
        String id = pick("d", "D", "é", "😀", "\\uffee") + number;
        return "{\"_id\":\"" + id + "\"," + (random.nextInt(20) == 0 ? "\"_deleted\":true," : "")
                + several(1, 4, () -> member(3)) + "}";
    }

    String selector() {
        return "{" + several(1, 2, () -> random.nextInt(3) == 0 ? combination(3) : field(3)) + "}";
    }

    String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 4)) {
            case 0 -> pick(SCALARS);
            case 1 -> string();
            case 2 -> array(depth - 1);
            default -> "{" + several(0, 2, () -> member(depth - 1)) + "}";
        };
    }

    private String member(int depth) {
        return "\"" + (random.nextInt(15) == 0 && depth < 3 ? "_id" : pick(KEYS)) + "\":" + value(depth);
    }

    private String array(int depth) {
        return "[" + several(0, 3, () -> value(depth)) + "]";
    }

    private String string() {
        return "\"" + pick(STRINGS) + "\"";
    }

    private String field(int depth) {
        return "\"" + pick(FIELDS) + "\":" + (random.nextInt(5) == 0 ? value(1) : conditions(depth - 1));
    }

    private String conditions(int depth) {
        return "{" + several(1, random.nextInt(4) == 0 ? 2 : 1, () -> condition(depth)) + "}";
    }

    private String condition(int depth) {
        return switch (depth <= 0 ? 9 : random.nextInt(10)) {
            case 0, 1 -> combination(depth);
            case 2, 3 -> field(depth);
            case 4, 5 -> "\"" + pick("$elemMatch", "$allMatch", "$keyMapMatch") + "\":" + conditions(depth - 1);
            default -> operator();
        };
    }

    private String combination(int depth) {
        Supplier<String> part = () -> switch (random.nextInt(12)) {
            case 0 -> value(1);
            case 1, 2, 3, 4, 5 -> "{" + field(depth) + "}";
            default -> conditions(depth - 1);
        };
        return random.nextInt(3) == 0
                ? "\"$not\":" + part.get()
                : "\"" + pick("$and", "$or", "$or", "$nor") + "\":[" + several(0, 3, part) + "]";
    }

    private String operator() {
        return switch (random.nextInt(20)) {
            case 0, 1 -> "\"$exists\":" + random.nextBoolean();
            case 2 -> "\"$type\":\"" + pick("null", "boolean", "number", "string", "array", "object", "Array") + "\"";
            case 3 -> "\"$size\":" + random.nextInt(3);
            case 4 -> "\"$mod\":[" + pick("2", "-2", "3", "10000000000000000000000") + "," + pick("0", "1", "-1") + "]";
            case 5, 6, 7 -> "\"" + pick("$in", "$nin") + "\":" + array(1);
            case 8, 9 -> "\"$all\":[" + several(0, 1, () -> value(1)) + "]";
            case 10 -> "\"$regex\":\"" + pick("^a", "(?i)b$", "^..$", "") + "\"";
            case 11 -> "\"$beginsWith\":" + string();
            case 12 ->
                "\"" + pick("$in", "$all", "$size", "$mod", "$exists", "$type", "$or", "$text", "$where", "$x") + "\":"
                        + value(1);
            default -> "\"" + pick("$eq", "$ne", "$lt", "$lte", "$gt", "$gte") + "\":" + value(random.nextInt(3));
        };
    }

    private String several(int min, int max, Supplier<String> part) {
        return Stream.generate(part).limit(random.nextInt(min, max + 1)).collect(Collectors.joining(","));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
