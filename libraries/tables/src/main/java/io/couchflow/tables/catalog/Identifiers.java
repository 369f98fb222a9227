// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What the names of columns, tables, views and topics have in common. */
public final class Identifiers {
    /** PostgreSQL's limit, the lowest among the targets. */
    public static final int MAX_BYTES = 63;

    /** MySQL refuses a name with a letter beyond U+FFFF. */
    private static final Pattern NOT_A_WORD = Pattern.compile("[^\\p{L}\\p{M}\\p{Nd}]|[\\x{10000}-\\x{10FFFF}]");

    private Identifiers() {}

    /** Lower case, with {@code _} for all but letters and digits, and in front of a leading digit. */
    public static String plain(String text) {
        String lower = Normalizer.normalize(text.toLowerCase(Locale.ROOT), Normalizer.Form.NFC);
        String name = NOT_A_WORD.matcher(lower).replaceAll("_");
        return name.isEmpty() || Character.isDigit(name.codePointAt(0)) ? "_" + name : name;
    }

    /** Stem and suffix if that fits and is free; otherwise with a hash of the identity between them. */
    public static String unique(String stem, String suffix, int maxBytes, String identity, Predicate<String> taken) {
        String name = stem + suffix;
        for (int attempt = 0; name.getBytes(UTF_8).length > maxBytes || taken.test(name); attempt++) {
            String tail = "_" + hash(attempt == 0 ? identity : identity + attempt, 6) + suffix;
            name = shorten(stem, maxBytes - tail.length()) + tail;
        }
        return name;
    }

    public static String hash(String text, int digits) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, digits);
    }

    /** The longest start of the text that fits, in whole characters. */
    public static String shorten(String text, int maxBytes) {
        CharBuffer chars = CharBuffer.wrap(text);
        UTF_8.newEncoder().encode(chars, ByteBuffer.allocate(maxBytes), true);
        return text.substring(0, chars.position());
    }
}
