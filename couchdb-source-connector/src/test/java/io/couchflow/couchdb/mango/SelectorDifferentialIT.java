// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Compares verdicts with a real server's. -Dselector.cases and -Dselector.seed give a longer or another run. */
class SelectorDifferentialIT {
    private static final int CASES = Integer.getInteger("selector.cases", 150);
    // CouchDB takes the last two, and fails only when a document leads it to them.
    private static final Pattern REFUSED_ONLY_HERE =
            Pattern.compile("Couchflow cannot match|has an empty part|a divisor other than 0");

    private final Random random = new Random(Long.getLong("selector.seed", 1));
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();
    private final Map<String, String> bodies = new HashMap<>();

    @Test
    void randomSelectorsChooseTheSameDocuments() {
        RandomSelectors selectors = new RandomSelectors(random);
        store(IntStream.range(0, 100).mapToObj(selectors::document));
        boolean hasBeginsWith =
                couch.request("GET", "/", null).path("version").asText().compareTo("3.4") >= 0;

        assertAgreement(Stream.generate(selectors::selector)
                .filter(selector -> hasBeginsWith || !selector.contains("$beginsWith"))
                .limit(CASES));
    }

    @Test
    void randomPatternsChooseTheSameTexts() {
        RandomPatterns patterns = new RandomPatterns(random);
        storeTexts(Stream.generate(patterns::text).limit(100));

        assertAgreement(Stream.generate(patterns::pattern)
                .filter(p -> p.indexOf("(?<n>") == p.lastIndexOf("(?<n>"))
                .limit(CASES)
                .map(SelectorDifferentialIT::regex));
    }

    @Test
    void namedClassesHaveTheSameMembers() {
        storeTexts(IntStream.range(0, 256).mapToObj(Character::toString));
        Stream<String> posix = Stream.of(
                        "alpha upper lower digit xdigit alnum word space blank ascii cntrl graph print punct"
                                .split(" "))
                .map(name -> "[[:" + name + ":]]");

        assertAgreement(Stream.concat(posix, Stream.of("\\w", "\\s", "\\h", "\\v", "(?i)\\xe3", "(?i)[\\xd7-\\xdf]"))
                .flatMap(members -> Stream.of(members + "$", "(*UTF8)" + members, "(*UTF8)(*UCP)" + members))
                .map(SelectorDifferentialIT::regex));
    }

    @Test
    void rarePatternsChooseTheSameTexts() {
        storeTexts(Stream.generate(new RandomPatterns(random)::text).limit(200));

        assertAgreement("""
                a{2}{2}  a**  a+*  (a){1}{2}  a??$  (*UTF8)a??$  (\\h?)+\\1++  (a?)+\\1  (a?)\\1+  (a?)*\\1b  (?:){2}a
                [a-\\d]  [\\d-a]  []a]  [^]a]  [a-]  [\\Qa-b\\E]  [[:<:]]a  a[[:>:]]  \\8  \\0  \\c  \\x  \\xg  \\x{zz}  a{2,1}
                (?<=\\bab)a  (?<!a|bb)a  (?<=a+)b  ^(a(?1)?b)$  (?|(a)|(b))1  (?P<x>a)(?P=x)  (?i)(a)\\1  (a)?(?(1)b|1)
                (?(DEFINE)(?<x>a))(?&x)b  a(?i)b|A  (?x)a\\#  ^(?!a)  ^[\\w.-]+1  (?i)^é  (*UTF8)(?i)^é  (*UTF)^.$  \\C{3}
                """.lines().flatMap(line -> Stream.of(line.split("  "))).map(SelectorDifferentialIT::regex));
    }

    private static String regex(String pattern) {
        return "{\"a\":{\"$regex\":" + new TextNode(pattern) + "}}";
    }

    private void storeTexts(Stream<String> texts) {
        store(texts.map(text -> "{\"a\":" + new TextNode(text) + "}"));
    }

    private void store(Stream<String> documents) {
        database.write(documents.toList());
        for (JsonNode row : couch.request("GET", database.path() + "/_changes?include_docs=true", null)
                .path("results")) {
            bodies.put(row.path("id").asText(), row.path("doc").toString());
        }
    }

    private void assertAgreement(Stream<String> selectors) {
        List<String> differences = new ArrayList<>();
        Set<Set<String>> verdicts = new HashSet<>();
        selectors.filter(json -> !isRefusedOnlyHere(json)).forEach(json -> {
            Set<String> theirs = chosenByServer(json);
            verdicts.add(theirs);
            difference(json, theirs).ifPresent(how -> differences.add(json + " " + how));
        });
        assertThat(differences).isEmpty();
        assertThat(verdicts).as("different verdicts").hasSizeGreaterThan(10);
    }

    private static boolean isRefusedOnlyHere(String json) {
        Throwable refusal = catchThrowable(() -> Selector.parse(json));
        return refusal != null && REFUSED_ONLY_HERE.matcher(refusal.toString()).find();
    }

    private Optional<String> difference(String json, @Nullable Set<String> theirs) {
        Selector selector;
        try {
            selector = Selector.parse(json);
        } catch (IllegalArgumentException e) {
            return theirs == null ? Optional.empty() : Optional.of("is refused only here: " + e.getMessage());
        }
        if (theirs == null) {
            // Joni takes a few lookbehinds whose length PCRE cannot tell.
            return json.matches(".*\\(\\?<[=!].*\\|.*") ? Optional.empty() : Optional.of("is refused only by CouchDB");
        }
        return bodies.entrySet().stream()
                .filter(body -> selector.matches(body.getValue().getBytes(UTF_8)) != theirs.contains(body.getKey()))
                .map(body -> "is " + theirs.contains(body.getKey()) + " in CouchDB for " + body.getValue())
                .findFirst();
    }

    /** Null if the server refuses the selector. */
    private @Nullable Set<String> chosenByServer(String selector) {
        try {
            return new HashSet<>(couch.request(
                            "POST", database.path() + "/_changes?filter=_selector", "{\"selector\":" + selector + "}")
                    .path("results")
                    .findValuesAsText("id"));
        } catch (IllegalStateException e) {
            return null;
        }
    }
}
