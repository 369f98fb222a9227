// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import com.google.common.primitives.Ints;
import com.ibm.icu.text.UnicodeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a PCRE pattern that match one character: literals, escapes and classes in brackets. */
final class PcreCharacters {
    private static final Pattern SHORTHAND = Pattern.compile("\\\\([dswhvDSWHV])");
    private static final Pattern PROPERTY = Pattern.compile("\\\\([pP])(?:\\{(\\^?)([^}]*)}|(.?))");
    private static final Pattern POSIX = Pattern.compile("\\[([:.=])(\\^?)((?:\\\\[\\]\\\\]|(?!\\[\\1)[^\\]])*?)\\1]");
    private static final Pattern OCTAL = Pattern.compile("([0-7]{1,3})|o\\{([0-7]+)}");
    private static final Pattern HEX = Pattern.compile("x(?:\\{(\\p{XDigit}+)}|(?!\\{)(\\p{XDigit}{0,2}))");
    private static final Pattern CONTROL = Pattern.compile("c(\\p{ASCII})");
    private static final Pattern RANGE_DASH = Pattern.compile("-(?!(?:\\\\E|\\\\Q\\\\E)*+])");

    private final PcreReader source;
    private final PcreClasses classes;

    PcreCharacters(PcreReader source) {
        this.source = source;
        classes = new PcreClasses(source);
    }

    /** Returns it in Joni's syntax, with every member spelt out so that none of Joni's tables has a say. */
    String read(boolean caseless) {
        if (source.sees(POSIX)) {
            throw source.invalid("a class such as [:alpha:] belongs inside brackets");
        }
        UnicodeSet members = source.skip("[") ? brackets(caseless) : namedSet(caseless);
        if (members == null) {
            int character = literal();
            members = classes.range(character, character, caseless);
        }
        return spell(members);
    }

    String shorthand(char letter) {
        return spell(classes.shorthand(letter));
    }

    private UnicodeSet brackets(boolean caseless) {
        source.skipQuoteMarks();
        boolean negated = source.skip("^");
        source.skipQuoteMarks();
        UnicodeSet members = new UnicodeSet();
        do {
            UnicodeSet named = namedSet(caseless);
            members.addAll(named == null ? range(caseless) : named);
            source.skipQuoteMarks();
        } while (!source.skip("]"));
        return negated ? members.complement() : members;
    }

    private UnicodeSet range(boolean caseless) {
        int first = literal();
        source.skipQuoteMarks();
        if (source.take(RANGE_DASH) == null) {
            return classes.range(first, first, caseless);
        }
        source.skipQuoteMarks();
        boolean endsInSet = source.sees(SHORTHAND) || source.sees(PROPERTY) || source.sees(POSIX);
        int last = endsInSet ? -1 : literal();
        if (last < first) {
            throw source.invalid("a range in brackets does not run from one character to a later one");
        }
        return classes.range(first, last, caseless);
    }

    private @Nullable UnicodeSet namedSet(boolean caseless) {
        MatchResult name;
        if ((name = source.take(SHORTHAND)) != null) {
            return classes.shorthand(name.group(1).charAt(0));
        } else if ((name = source.take(PROPERTY)) != null) {
            UnicodeSet members = classes.property(name.group(3) == null ? name.group(4) : name.group(3));
            return name.group(1).equals("P") != "^".equals(name.group(2)) ? members.complement() : members;
        } else if ((name = source.take(POSIX)) != null) {
            if (!name.group(1).equals(":")) {
                throw source.invalid("PCRE has no collating elements");
            }
            UnicodeSet members = classes.posix(name.group(3), caseless);
            return name.group(2).isEmpty() ? members : members.complement();
        }
        return null;
    }

    private int literal() {
        if (!source.skip("\\")) {
            return source.next();
        }
        MatchResult code;
        if ((code = source.take(OCTAL)) != null) {
            return character(code, 8);
        } else if ((code = source.take(HEX)) != null) {
            return character(code, 16);
        } else if ((code = source.take(CONTROL)) != null) {
            return Character.toUpperCase(code.group(1).charAt(0)) ^ 0x40;
        }
        int letter = source.next();
        if ("cLlNoUux".indexOf(letter) >= 0) {
            throw source.invalid("PCRE does not take \\" + (char) letter + " there");
        }
        int control = "abefnrt".indexOf(letter);
        return control < 0 ? letter : "\007\b\033\f\n\r\t".charAt(control);
    }

    private int character(MatchResult code, int radix) {
        Integer value = Ints.tryParse("0" + (code.group(1) == null ? code.group(2) : code.group(1)), radix);
        if (value == null || value > lastCharacter() || Character.getType(value) == Character.SURROGATE) {
            throw source.invalid("\\" + code.group() + " is no " + (source.isUtf() ? "character" : "byte"));
        }
        return value;
    }

    private int lastCharacter() {
        return source.isUtf() ? Character.MAX_CODE_POINT : 0xFF;
    }

    private String spell(UnicodeSet members) {
        members.retain(0, lastCharacter()).remove(Character.MIN_SURROGATE, Character.MAX_SURROGATE);
        if (members.size() == 1) {
            return spell(members.charAt(0));
        }
        StringBuilder ranges = new StringBuilder();
        for (UnicodeSet.EntryRange range : members.ranges()) {
            ranges.append(spell(range.codepoint)).append('-').append(spell(range.codepointEnd));
        }
        return "[" + (members.isEmpty() ? "^" + spell(0) + "-" + spell(lastCharacter()) : ranges) + "]";
    }

    private static String spell(int character) {
        return "\\x{" + Integer.toHexString(character) + "}";
    }
}
