// SPDX-License-Identifier: Apache-2.0
package io.couchflow.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import io.couchflow.json.FieldPath;
import io.couchflow.tables.flatten.Redactor;
import java.util.regex.Pattern;

/** What some {@code exclude} and {@code mask} paths must make of a tree. It matches them as regular expressions. */
final class RedactionReference {
    static final Redactor REDACTOR = new Redactor(
            FieldPath.parseAll("**.k, o.p.q, tmp_*, *.x", FieldPath::parsePattern),
            FieldPath.parseAll("**.s, d, l.*.y, a*a.**.b", FieldPath::parsePattern),
            "key");

    // In a path's text, a slash ends each key.
    private static final Pattern EXCLUDED = Pattern.compile("(?s)(.*/)?k/|o/p/q/|tmp_[^/]*/|[^/]*/x/");
    private static final Pattern MASKED = Pattern.compile("(?s)(.*/)?s/|d/|l/[^/]*/y/|a[^/]*a/(.*/)?b/");

    private RedactionReference() {}

    static void assertRedacted(JsonNode original, JsonNode redacted) {
        compare("", false, original, redacted);
    }

    private static void compare(String path, boolean masked, JsonNode original, JsonNode redacted) {
        if (original.isContainerNode()) {
            assertThat(redacted.getNodeType()).as(path).isEqualTo(original.getNodeType());
            int kept = original.isArray() ? original.size() : compareMembers(path, masked, original, redacted);
            assertThat(redacted.size()).as(path).isEqualTo(kept);
            for (int i = 0; original.has(i); i++) {
                compare(path, masked, original.get(i), redacted.get(i));
            }
        } else if (!masked || original.isNull() || original.asText().isEmpty()) {
            assertThat(redacted).as(path).isEqualTo(original);
        } else if (original.isFloatingPointNumber() || original.asText().equals("0")) {
            // The tree has lost its digits, or its sign.
            assertThat(redacted.textValue()).as(path).matches("[0-9a-f]{64}");
        } else {
            assertThat(redacted.textValue()).as(path).isEqualTo(hash(original.asText()));
        }
    }

    /** Returns how many are kept. */
    private static int compareMembers(String path, boolean masked, JsonNode original, JsonNode redacted) {
        int kept = 0;
        for (var member : original.properties()) {
            String key = member.getKey();
            String below = path + key.replace('/', '|') + "/";
            if (!EXCLUDED.matcher(below).matches()) {
                // Only a key with a digit, an @ or a colon can be data, or a long one.
                boolean hidden =
                        masked && (key.matches("\\d+") || (!key.matches("[a-z_]{0,23}") && !redacted.has(key)));
                JsonNode value = redacted.path(hidden ? hash(key) : key);
                compare(below, masked || MASKED.matcher(below).matches(), member.getValue(), value);
                kept++;
            }
        }
        return kept;
    }

    private static String hash(String text) {
        return Hashing.hmacSha256("key".getBytes(UTF_8)).hashString(text, UTF_8).toString();
    }
}
