// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.ibm.icu.text.UnicodeSet;
import java.util.Map;
import java.util.regex.Pattern;

/** PCRE's named sets of characters. Erlang builds it with tables for Latin-1, which apply to bytes too. */
final class PcreClasses {
    private static final String UPPER = "A-Z\\xC0-\\xD6\\xD8-\\xDE";
    private static final String LOWER = "a-z\\xAA\\xB5\\xBA\\xDF-\\xF6\\xF8-\\xFF";
    private static final String ALPHA = UPPER + LOWER;
    private static final String HORIZONTAL = "\\t\\x20\\xA0\\u1680\\u180E\\u2000-\\u200A\\u202F\\u205F\\u3000";
    private static final String VERTICAL = "\\x0A-\\x0D\\x85\\u2028\\u2029";

    private static final Map<String, String> LATIN_1 = Map.ofEntries(
            Map.entry("alpha", ALPHA),
            Map.entry("upper", UPPER),
            Map.entry("lower", LOWER),
            Map.entry("digit", "0-9"),
            Map.entry("xdigit", "0-9A-Fa-f"),
            Map.entry("alnum", ALPHA + "0-9"),
            Map.entry("word", ALPHA + "0-9_"),
            Map.entry("space", "\\x09-\\x0D\\x20"),
            Map.entry("blank", "\\t\\x20"),
            Map.entry("ascii", "\\x00-\\xFF"),
            Map.entry("cntrl", "\\x00-\\x1F\\x7F-\\x9F"),
            Map.entry("graph", "\\x21-\\x7E\\xA0-\\xFF"),
            Map.entry("print", "\\x20-\\x7E\\xA0-\\xFF"),
            Map.entry("punct", "[\\x21-\\x7E\\xA0-\\xFF]-[0-9" + ALPHA + "]"));

    private static final Map<String, String> UNICODE = Map.of(
            "alpha", "\\p{L}",
            "upper", "\\p{Lu}",
            "lower", "\\p{Ll}",
            "digit", "\\p{Nd}",
            "alnum", "\\p{L}\\p{N}",
            "word", "\\p{L}\\p{N}_",
            "space", "\\p{Z}" + HORIZONTAL + VERTICAL,
            "blank", HORIZONTAL,
            "graph", "[\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}]-[\\u061C\\u180E\\u2066-\\u2069]",
            "print", "[\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Zs}]-[\\u061C\\u2066-\\u2069]");

    private static final Pattern CATEGORY = Pattern.compile("[CLMNPSZ][a-z]?");
    private static final Pattern SCRIPT = Pattern.compile("[A-Z][A-Za-z_]+");

    private final PcreReader source;

    PcreClasses(PcreReader source) {
        this.source = source;
    }

    /** One of {@code [:alpha:]} and its like. */
    UnicodeSet posix(String written, boolean caseless) {
        String name = caseless && (written.equals("upper") || written.equals("lower")) ? "alpha" : written;
        if (source.isUcp() && name.equals("punct")) {
            return set("\\p{P}[\\p{S}&[\\x00-\\x7F]]");
        }
        if (source.isUcp() && UNICODE.containsKey(name)) {
            return set(UNICODE.get(name));
        }
        String members = LATIN_1.get(name);
        if (members == null) {
            throw source.invalid("there is no class [:" + name + ":]");
        }
        return set(members);
    }

    /** One of {@code \d}, {@code \s}, {@code \w}, {@code \h} and {@code \v}, or its opposite. */
    UnicodeSet shorthand(char letter) {
        UnicodeSet members = switch (Character.toLowerCase(letter)) {
            case 'd' -> posix("digit", false);
            case 's' -> posix("space", false);
            case 'w' -> posix("word", false);
            case 'h' -> set(HORIZONTAL);
            default -> set(VERTICAL);
        };
        return Character.isUpperCase(letter) ? members.complement() : members;
    }

    /** What <code>\p{name}</code> matches. */
    UnicodeSet property(String name) {
        String members = switch (name) {
            case "Any" -> "\\p{Any}";
            case "L&" -> "\\p{LC}";
            case "Xan" -> UNICODE.get("alnum");
            case "Xwd" -> UNICODE.get("word");
            case "Xsp", "Xps" -> UNICODE.get("space");
            case "Xuc" -> "\\x24\\x40\\x60\\xA0-\\U0010FFFF";
            default ->
                CATEGORY.matcher(name).matches()
                        ? "\\p{gc=" + name + "}"
                        : "\\p{sc=" + (SCRIPT.matcher(name).matches() ? name : "?") + "}";
        };
        try {
            return new UnicodeSet("[" + members + "]");
        } catch (IllegalArgumentException e) {
            throw source.invalid("\\p names no Unicode category or script");
        }
    }

    /** A range of characters, with their other cases if asked. */
    UnicodeSet range(int first, int last, boolean caseless) {
        UnicodeSet members = new UnicodeSet(first, last);
        if (caseless && source.isUtf()) {
            members.closeOver(UnicodeSet.SIMPLE_CASE_INSENSITIVE);
        } else if (caseless) {
            for (int upper : set(UPPER).codePoints()) {
                if (members.contains(upper) || members.contains(upper + 32)) {
                    members.add(upper).add(upper + 32);
                }
            }
        }
        return members;
    }

    private static UnicodeSet set(String members) {
        return new UnicodeSet("[" + members + "]");
    }
}
