// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import java.util.regex.Pattern;

/** Replaces U+0000, which PostgreSQL cannot store. */
public final class NulCharacters {
    public static final char SYMBOL = '␀';

    private static final String ESCAPE = "\\u0000";
    /** Matches escapes from left to right, so that the second half of an escaped backslash starts none. */
    private static final Pattern ESCAPES = Pattern.compile("\\\\(u0000|\\\\)");

    private NulCharacters() {}

    public static String inText(String text) {
        return text.indexOf('\0') < 0 ? text : text.replace('\0', SYMBOL);
    }

    public static String inJson(String json) {
        return json.contains(ESCAPE)
                ? ESCAPES.matcher(json).replaceAll(found -> found.group().equals(ESCAPE) ? "" + SYMBOL : "$0")
                : json;
    }
}
