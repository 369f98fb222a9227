// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.couchflow.fuzz.Reference;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * The first line is a selector or a pattern, and the rest is a document or a text. Each is refused or gives a verdict.
 * {@code SelectorDifferentialIT} compares verdicts with CouchDB's own.
 */
class SelectorFuzzTest {
    private static final String LITERAL = "[a-zA-Z0-9 _@,]|\\\\[dDwWsSnt.*+?()|\\[\\]\\\\]";
    private static final String QUANTIFIER = "(?:(?:[*+?]|\\{[0-3](?:,[0-3]?)?})\\??)?";

    /** The syntax that means the same to PCRE and to Java, on ASCII. */
    private static final Pattern COMMON = Pattern.compile("(?:(?:" + LITERAL + "|[.)]|\\[\\^?(?:[a-z]-[a-z]|\\d-\\d|"
            + LITERAL + ")++])" + QUANTIFIER + "|[|^$]|\\\\[AbBzZ]|\\((?:\\?(?:[=!]|-?[is]?:))?|\\(\\?-?[is]\\))*+");

    @FuzzTest(maxDuration = "60s")
    void selector(byte[] input) {
        String[] parts = new String(input, UTF_8).split("\n", 2);
        String subject = parts.length > 1 ? parts[1] : "";
        if (parts[0].startsWith("{")) {
            judge(parts[0], subject.getBytes(UTF_8));
        } else {
            match(parts[0], subject.substring(0, Math.min(subject.length(), 8)));
        }
    }

    /** The verdict stands without the fields that the selector does not read, and when it is joined with itself. */
    private static void judge(String text, byte[] document) {
        Selector selector;
        try {
            selector = Selector.parse(text);
        } catch (IllegalArgumentException refused) {
            assertIsExplained(refused);
            return;
        }
        assertThat(Reference.tree(text).isObject()).isTrue();
        if (Reference.tree(document) instanceof ObjectNode tree
                && !Reference.repeatsAKey(document)
                && !text.contains("regex")) {
            byte[] whole = tree.toString().getBytes(UTF_8);
            boolean verdict = selector.matches(whole);
            tree.properties().removeIf(field -> !selector.reads(field.getKey()));
            assertThat(selector.matches(tree.toString().getBytes(UTF_8))).isEqualTo(verdict);
            if (!Reference.tree(text).isEmpty() && text.length() < 1_000) {
                assertThat(Selector.parse("{\"$or\":[" + text + "," + text + "]}")
                                .matches(whole))
                        .isEqualTo(verdict);
            }
        }
    }

    private static void match(String pattern, String subject) {
        Boolean expected = javasVerdict(pattern, subject);
        try {
            boolean found = new Regex(pattern, Duration.ofMillis(100)).isFoundIn(subject);
            if (expected != null) {
                assertThat(found).isEqualTo(expected);
            }
        } catch (IllegalArgumentException refused) {
            assertIsExplained(refused);
            assertThat(expected)
                    .as("Java's verdict, though: %s", refused.getMessage())
                    .isNull();
        } catch (Selector.NoVerdict tooSlow) {
            // It says so, and gives no wrong verdict.
        }
    }

    /** Null where Java's need not be PCRE's. */
    private static Boolean javasVerdict(String pattern, String subject) {
        if (pattern.length() > 30 || !COMMON.matcher(pattern).matches() || !subject.matches("\\p{ASCII}*")) {
            return null;
        }
        try {
            return Pattern.compile(pattern, Pattern.UNIX_LINES).matcher(subject).find();
        } catch (PatternSyntaxException invalid) {
            return null;
        }
    }

    /** A subclass, such as NumberFormatException, is a library's complaint that nobody expected. */
    private static void assertIsExplained(IllegalArgumentException refusal) {
        if (refusal.getClass() != IllegalArgumentException.class || refusal.getMessage() == null) {
            throw refusal;
        }
    }
}
