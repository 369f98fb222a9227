// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.sql.ViewSql;
import io.couchflow.tables.flatten.TimePattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads a {@link TimePattern} in SQL, by cutting the text apart: the databases' own parsers fail or guess. */
final class PatternCast {
    private static final String FIELD = "yyyy|uuuu|MM?|dd?|HH?|mm?|ss?|SSS";
    /** A run of one letter, quoted text, or any other character. */
    private static final Pattern PART = Pattern.compile("(?s)([a-zA-Z\\[\\]])\\1*|'([^']*)'|.");

    private static final String DIGITS = "('0', '1', '2', '3', '4', '5', '6', '7', '8', '9')";

    private PatternCast() {}

    static void check(TimePattern pattern) {
        for (MatchResult part : parts(pattern)) {
            if (part.group(1) != null && !part.group().matches(FIELD)) {
                throw new InputException(
                        "a view cannot read " + Json.quote(part.group()) + " in a pattern, but only yyyy,"
                                + " MM, dd, HH, mm, ss and SSS, or single letters of those. Declare this type in columns.");
            }
        }
    }

    private static List<MatchResult> parts(TimePattern pattern) {
        return PART.matcher(pattern.toString()).results().toList();
    }

    /** The text's fields in the order of ISO 8601, not yet checked. NULL if what stands between them differs. */
    static String toIso(ViewSql sql, TimePattern pattern, String text) {
        Map<String, String> fields = new HashMap<>(Map.of("H", "'00'", "m", "'00'", "s", "'00'", "S", "'000'"));
        List<String> conditions = new ArrayList<>();
        String position = "1";
        for (MatchResult part : parts(pattern)) {
            String letter = part.group(1);
            String written =
                    part.group(2) == null ? part.group() : part.group(2).isEmpty() ? "'" : part.group(2);
            boolean varies = letter != null && written.length() == 1;
            String width = varies
                    ? "CASE WHEN substr(" + text + ", " + position + " + 1, 1) IN " + DIGITS + " THEN 2 ELSE 1 END"
                    : String.valueOf(written.codePointCount(0, written.length()));
            String found = "substr(" + text + ", " + position + ", " + width + ")";
            if (letter == null) {
                conditions.add(found + " = " + sql.exact(sql.literal(written)));
            } else {
                fields.put(
                        letter.replace('u', 'y'),
                        varies ? "substr(" + sql.concat("'0'", found) + ", " + width + ")" : found);
            }
            position += " + " + width;
        }
        conditions.add("length(" + text + ") + 1 = " + position);
        String[] iso = "y-M-dTH:m:s.SZ"
                .chars()
                .mapToObj(Character::toString)
                .map(piece -> fields.getOrDefault(piece, "'" + piece + "'"))
                .toArray(String[]::new);
        return ViewSql.when(String.join(" AND ", conditions), sql.concat(iso));
    }
}
