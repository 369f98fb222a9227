// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * White space in an array's JSON text that tells its view what a database's JSON parser would round or fail on. SQL
 * cannot find that out without running the parser. The marks leave the JSON value as it is, and a usual array has none.
 */
public final class ArrayMarks {
    /** On both sides of a number that no column of numbers holds. The view puts quotes in its place. */
    public static final String AS_TEXT = "\t \t";
    /** Behind an array that has lone surrogates. Their escapes, and no other text, begin with {@link #LONE_ESCAPE}. */
    public static final char HAS_LONE_SURROGATES = '\t';

    public static final String LONE_ESCAPE = "\\uD";
    /** Behind an array that is past MySQL's limits. */
    static final char UNREADABLE = ' ';

    /** Matches escapes from left to right, so that the second half of an escaped backslash starts none. */
    private static final Pattern ESCAPES = Pattern.compile(
            "(?<pair>\\\\u[dD][89abAB]..\\\\u[dD][c-fC-F]..)|(?<lone>\\\\u[dD][89a-fA-F])|\\\\\\\\(?<text>uD)?");

    private ArrayMarks() {}

    /** Takes out white space that only looks like a mark. A tab is never part of a JSON string. */
    static String unmarked(String json) {
        return json.indexOf('\t') >= 0 && json.contains(AS_TEXT) ? json.replace('\t', ' ') : json;
    }

    static String markLoneSurrogates(String json) {
        if (!mayHaveSurrogate(json) || ESCAPES.matcher(json).results().allMatch(found -> found.group(2) == null)) {
            return json;
        }
        Matcher found = ESCAPES.matcher(json);
        return found.replaceAll(unused -> Matcher.quoteReplacement(respelt(found))) + HAS_LONE_SURROGATES;
    }

    /** Each lone surrogate becomes the text of its escape, as in a view. */
    static String loneSurrogatesAsText(String json) {
        return mayHaveSurrogate(json)
                ? ESCAPES.matcher(json)
                        .replaceAll(found -> found.group(2) == null
                                ? "$0"
                                : Matcher.quoteReplacement(
                                        "\\" + LONE_ESCAPE + found.group().substring(LONE_ESCAPE.length())))
                : json;
    }

    private static boolean mayHaveSurrogate(String json) {
        for (int at = json.indexOf('\\'); at >= 0; at = json.indexOf('\\', at + 1)) {
            if (json.regionMatches(true, at, LONE_ESCAPE, 0, LONE_ESCAPE.length())) {
                return true;
            }
        }
        return false;
    }

    private static String respelt(Matcher found) {
        if (found.group("lone") != null) {
            return LONE_ESCAPE + found.group().substring(LONE_ESCAPE.length());
        }
        return found.group("text") != null ? "\\\\\\u0075D" : found.group().toLowerCase(Locale.ROOT);
    }
}
