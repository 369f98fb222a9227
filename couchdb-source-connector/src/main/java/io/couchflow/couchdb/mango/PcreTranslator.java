// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites a PCRE pattern in Joni's syntax. Options are applied here, since their letters and their reach differ. */
final class PcreTranslator {
    private static final int MAX_DEPTH = 250;
    private static final int MAX_REPEAT = 65_535;
    private static final int MAX_CONDITION_LENGTH = 100_000;

    private static final Pattern COMMENT = Pattern.compile("\\(\\?#[^)]*\\)");
    private static final Pattern LAYOUT = Pattern.compile("\\s+|#[^\\n]*");
    private static final Pattern OPTIONS = Pattern.compile("\\(\\?([imsxJUX]*)(?:-([-imsxJUX]*))?([:)])");
    private static final Pattern QUANTIFIER = Pattern.compile("[*+?]|\\{(\\d+)(,(\\d+)?)?}");
    private static final Pattern ANCHOR =
            Pattern.compile("[$^]|\\\\[AGKZzBb]|\\(\\*F(?:AIL)?\\)|\\(\\?C\\d*\\)|\\[\\[:[<>]:]]");
    private static final Pattern LOOKAROUND = Pattern.compile("\\(\\?<?[=!]");
    private static final Pattern CONDITION = Pattern.compile("\\((?!R\\d*\\))(?:([-+]?\\w+)|<(\\w+)>|'(\\w+)')\\)");
    // Joni allows no lookahead inside a lookbehind. Before a letter, \b needs none.
    private static final Pattern WORD_START = Pattern.compile("\\w[\\w)]");
    private static final Pattern VERB = Pattern.compile("\\(\\*[A-Z_]*");
    private static final Pattern NOT_NEWLINE = Pattern.compile("\\\\N(?!\\{(?!\\d+(?:,\\d*)?}))");

    // A branch that begins like \w+ need only be tried where such a run begins. That saves quadratic time.
    private static final Pattern LEADING_RUN = Pattern.compile("^\\(\\?:(\\[[^\\]]*])\\)\\{\\d+,}");

    private final PcreReader source;
    private final PcreCharacters characters;
    private final PcreGroups groups;
    private String options = "";
    private int depth;

    private PcreTranslator(PcreReader source, PcreGroups groups) {
        this.source = source;
        this.groups = groups;
        characters = new PcreCharacters(source);
    }

    static String translate(PcreReader source) {
        PcreGroups groups = new PcreGroups(source);
        // A reference may come before its group.
        new PcreTranslator(source, groups).pattern();
        groups.startSecondPass();
        String translated = new PcreTranslator(source, groups).pattern();
        groups.checkCalls();
        return translated;
    }

    private String pattern() {
        source.rewind();
        List<String> branches = branches();
        if (!source.atEnd()) {
            throw source.invalid("a ) has no (");
        }
        return branches.stream()
                .map(branch ->
                        groups.isCalled() ? branch : LEADING_RUN.matcher(branch).replaceFirst("(?<!$1)$0"))
                .collect(joining("|"));
    }

    private List<String> branches() {
        List<String> branches = new ArrayList<>();
        do {
            StringBuilder branch = new StringBuilder();
            for (skipIgnored(); !source.atEnd() && !source.sees("|") && !source.sees(")"); skipIgnored()) {
                branch.append(item());
            }
            branches.add(branch.toString());
        } while (source.skip("|"));
        return branches;
    }

    private void skipIgnored() {
        do {
            source.skipQuoteMarks();
        } while (source.take(COMMENT) != null || (has('x') && source.take(LAYOUT) != null));
    }

    private String item() {
        MatchResult syntax;
        if (source.sees(QUANTIFIER)) {
            throw source.invalid("a quantifier has nothing to repeat");
        } else if ((syntax = source.take(ANCHOR)) != null) {
            return anchor(syntax.group());
        } else if ((syntax = source.take(OPTIONS)) == null) {
            return quantified(atom());
        }
        String outer = options;
        options = CharMatcher.anyOf(syntax.group(2) == null ? "" : syntax.group(2))
                .removeFrom(outer + syntax.group(1));
        if (syntax.group(3).equals(")")) {
            return "";
        }
        String group = "(?:" + body() + ")";
        options = outer;
        return quantified(group);
    }

    private String anchor(String anchor) {
        String word = anchor.equalsIgnoreCase("\\b") || anchor.startsWith("[") ? characters.shorthand('w') : "";
        return switch (anchor) {
            case "^" -> has('m') ? "^" : "\\A";
            case "$" -> has('m') ? "$" : anchor("\\Z");
            case "\\A", "\\G" -> "\\A";
            // Joni's short cut to the end of the text can land inside a character. A lookahead turns it off.
            case "\\Z", "\\z" -> source.isUtf() ? "(?=" + anchor + ")" : anchor;
            case "\\b" -> (source.sees(WORD_START) ? "(?<!W)" : "(?:(?<=W)(?!W)|(?<!W)(?=W))").replace("W", word);
            case "\\B" -> "(?:(?<=W)(?=W)|(?<!W)(?!W))".replace("W", word);
            case "[[:<:]]" -> "(?<!W)(?=W)".replace("W", word);
            case "[[:>:]]" -> "(?<=W)(?!W)".replace("W", word);
            case "(*F)", "(*FAIL)" -> "(?!)";
            default -> "";
        };
    }

    private String atom() {
        String reference = groups.reference(has('i'));
        if (reference != null) {
            return reference;
        } else if (source.sees("(")) {
            return group();
        } else if (source.skip(".")) {
            return has('s') ? "(?m:.)" : ".";
        } else if (source.take(NOT_NEWLINE) != null) {
            return ".";
        } else if (source.skip("\\R")) {
            return "(?>\\r\\n|" + characters.shorthand('v') + ")";
        } else if (source.isUtf() && (source.sees("\\C") || source.sees("\\X"))) {
            throw source.unsupported("\\C or \\X together with (*UTF8)");
        } else if (source.skip("\\C")) {
            return "(?m:.)";
        } else if (source.skip("\\X")) {
            return "(?>\\r\\n|(?m:.))";
        }
        return characters.read(has('i'));
    }

    private String group() {
        MatchResult start;
        if (groups.start()) {
            return groups.end(body());
        } else if ((start = source.take(LOOKAROUND)) != null) {
            return start.group() + body() + ")";
        } else if (source.skip("(?>")) {
            return "(?>" + body() + ")";
        } else if (source.skip("(?|")) {
            groups.renumber();
            return "(?:" + body() + ")";
        } else if (source.skip("(?(DEFINE)")) {
            return "(?:" + body() + "){0}";
        } else if (source.sees("(?(")) {
            return conditional();
        } else if ((start = source.take(VERB)) != null) {
            throw source.unsupported(start.group() + ")");
        }
        throw source.invalid("(? begins no kind of group");
    }

    private String conditional() {
        source.skip("(?");
        MatchResult group = source.take(CONDITION);
        String condition;
        if (group != null) {
            condition = "(?(" + groups.referTo(PcreGroups.captured(group)) + ")|(?!))";
        } else if (source.sees(LOOKAROUND)) {
            condition = group();
            groups.renumber();
        } else {
            throw source.unsupported("a condition that is neither a group nor an assertion");
        }
        // The condition is written twice below, so one inside it doubles with each level.
        if (condition.length() > MAX_CONDITION_LENGTH) {
            throw source.unsupported("a condition that is too long, or nests too deep");
        }
        List<String> branches = closedBranches();
        if (branches.size() > 2) {
            throw source.invalid("a conditional group has more than two branches");
        }
        return "(?:" + condition + branches.get(0) + "|(?!" + condition + ")" + Iterables.get(branches, 1, "") + ")";
    }

    private String body() {
        return String.join("|", closedBranches());
    }

    /** Reads up to and past the end of a group, where the options that were set in it end too. */
    private List<String> closedBranches() {
        if (++depth > MAX_DEPTH) {
            throw source.invalid("groups are nested more than " + MAX_DEPTH + " deep");
        }
        String outer = options;
        List<String> branches = branches();
        if (!source.skip(")")) {
            throw source.invalid("a ( has no )");
        }
        options = outer;
        depth--;
        return branches;
    }

    private String quantified(String atom) {
        skipIgnored();
        MatchResult quantifier = source.take(QUANTIFIER);
        if (quantifier == null) {
            return atom;
        }
        int min = quantifier.group().equals("+") ? 1 : count(quantifier.group(1), 0);
        int max = quantifier.group().equals("?")
                ? 1
                : count(quantifier.group(quantifier.group(2) == null ? 1 : 3), Integer.MAX_VALUE);
        if (max < min) {
            throw source.invalid("the numbers of " + quantifier.group() + " are out of order");
        }
        skipIgnored();
        // Joni fails on a repeat of nothing.
        String target = atom.replace("(?:", "").replace(")", "").isEmpty() ? "|" : atom;
        String repeated = "(?:" + target + "){" + min + "," + (max == Integer.MAX_VALUE ? "" : max) + "}";
        return source.skip("+") ? "(?>" + repeated + ")" : source.skip("?") != has('U') ? repeated + "?" : repeated;
    }

    private int count(@Nullable String digits, int absent) {
        if (digits == null) {
            return absent;
        }
        Integer count = Ints.tryParse(digits);
        if (count == null || count > MAX_REPEAT) {
            throw source.invalid("a quantifier is over " + MAX_REPEAT);
        }
        return count;
    }

    private boolean has(char option) {
        return options.indexOf(option) >= 0;
    }
}
