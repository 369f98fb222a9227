// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.regex.Pattern;

/** The keys that lead from the top of a document to a value. */
public record FieldPath(List<String> keys) {
    static final FieldPath NONE = new FieldPath(List.of());
    static final FieldPath ATTACHMENTS = new FieldPath(List.of("_attachments"));

    private static final Pattern ESCAPED = Pattern.compile("\\\\([.:,])");

    /** Reads {@code address.zip}. A backslash makes a dot, colon or comma part of a key. */
    public static FieldPath parse(String text) {
        List<String> keys = split(text, '.');
        if (keys.contains("")) {
            throw new TableException(Json.quote(text) + " is not a path such as address.zip.");
        }
        return new FieldPath(
                keys.stream().map(key -> ESCAPED.matcher(key).replaceAll("$1")).toList());
    }

    /** Splits a setting at each separator that has no backslash in front, and trims the parts. */
    static List<String> split(String text, char separator) {
        return Splitter.onPattern("(?<!\\\\)[" + separator + "]").trimResults().splitToList(text);
    }

    /** A text that no other path has. */
    String identity() {
        return keys.stream().map(key -> key.length() + ":" + key).collect(joining());
    }

    @Override
    public String toString() {
        return keys.stream().map(key -> key.replaceAll("[.:,]", "\\\\$0")).collect(joining("."));
    }
}
