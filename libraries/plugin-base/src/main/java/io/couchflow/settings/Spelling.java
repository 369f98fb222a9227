// SPDX-License-Identifier: Apache-2.0
package io.couchflow.settings;

import com.google.common.base.Ascii;
import io.couchflow.json.Json;
import java.text.Normalizer;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares names as they may be spelt, and finds the one that a user may have meant. */
public final class Spelling {
    private static final int COMPARED_CHARS = 200;
    private static final Pattern MARKS = Pattern.compile("\\p{M}");

    private Spelling() {}

    /** The same for names that some target cannot tell apart: it ignores case and accents. */
    public static String fold(String name) {
        String bare =
                MARKS.matcher(Normalizer.normalize(name, Normalizer.Form.NFKD)).replaceAll("");
        return bare.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }

    /** A sentence to put behind a message, or nothing if no name is known. */
    public static String nearest(Collection<String> known, String given) {
        return known.stream()
                .min(Comparator.<String>comparingInt(name -> distance(name, given))
                        .thenComparing(Comparator.naturalOrder()))
                .map(name -> " The nearest is " + Json.quote(name) + ".")
                .orElse("");
    }

    /** Whether it is one of the names, give or take two letters. */
    public static boolean isMisspelt(String given, Collection<String> known) {
        return known.stream().anyMatch(name -> distance(name, given) <= 2);
    }

    /** Levenshtein's distance: how many letters must change to turn one name into the other, case and accents aside. */
    public static int distance(String one, String other) {
        String a = fold(Ascii.truncate(one, COMPARED_CHARS, ""));
        String b = fold(Ascii.truncate(other, COMPARED_CHARS, ""));
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
