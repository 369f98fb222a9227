// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** PCRE patterns, some of them invalid, and short texts for them. */
record RandomPatterns(Random random) {
    private static final String[] LETTERS = {"a", "a", "a", "b", "b", "A", "B", "1", " ", "-", "\n", "é", "É", "я", "_"
    };
    private static final String[] RARE_LETTERS = {
        "\r\n", "]", "{", "ß", "ss", "²", "\u00a0", "\u0085", "😀", "中", "Я", "."
    };
    private static final String[] ESCAPES =
            ("\\d \\D \\w \\W \\s \\S \\h \\v \\V \\n \\x61 \\xc3 \\x{e9} \\141 \\o{101} \\cJ \\. \\- \\y \\pL \\p{Lu} \\P{Ll}"
                            + " \\p{Cyrillic} \\p{^N} \\Qa.\\E \\E")
                    .split(" ", -1);
    private static final String[] SYNTAX =
            (". . . ^ ^ $ $ \\b \\b \\B \\A \\Z \\z \\G \\K \\R \\N \\X \\1 \\1 \\2 \\g{-1} \\k<n> (?1) (?i) (?-i) (?s) (?m) (?x)"
                            + " (?U) (?#c) (*F) { {,2} ] #")
                    .split(" ", -1);
    private static final String[] GROUPS =
            "( ( ( (?: (?: (?i: (?> (?= (?! (?<= (?<! (?<n> (?| (?(1) (?(?=a)".split(" ", -1);
    private static final String[] QUANTIFIERS =
            "* * + + ? ? {2} {0} {1,2} {2,} *? +? ?? {2}? *+ ++ ?+ {1,2}+".split(" ", -1);

    String text() {
        return several(0, 6, this::letter);
    }

    String pattern() {
        return pick("", "", "", "", "", "(*UTF8)", "(*UTF8)(*UCP)")
                + pick("", "", "", "(?i)", "^", "(?m)")
                + branches(2);
    }

    private String branches(int depth) {
        String branch = several(random.nextInt(10) == 0 ? 0 : 1, 3, () -> item(depth));
        return random.nextInt(4) == 0 ? branch + "|" + branches(depth) : branch;
    }

    private String item(int depth) {
        String atom = switch (random.nextInt(depth == 0 ? 8 : 11)) {
            case 0 -> pick(ESCAPES);
            case 1, 2 -> pick(SYNTAX);
            case 3 -> pick("[", "[", "[^") + several(1, 3, this::classMember) + "]";
            case 8, 9, 10 -> pick(GROUPS) + branches(depth - 1) + ")";
            default -> random.nextInt(100) == 0 ? pick("(", ")", "[", "\\", "*") : letter();
        };
        return random.nextInt(4) == 0 ? atom + pick(QUANTIFIERS) : atom;
    }

    private String classMember() {
        return switch (random.nextInt(5)) {
            case 0 -> pick(ESCAPES);
            case 1 -> pick("a-z", "A-Z", "0-9", "а-я", "[:alpha:]", "[:^lower:]", "[:punct:]", "\\b", "^", "&&", "[");
            default -> letter();
        };
    }

    private String letter() {
        return pick(random.nextInt(8) == 0 ? RARE_LETTERS : LETTERS);
    }

    private String several(int min, int max, Supplier<String> part) {
        return Stream.generate(part).limit(random.nextInt(min, max + 1)).collect(Collectors.joining());
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
