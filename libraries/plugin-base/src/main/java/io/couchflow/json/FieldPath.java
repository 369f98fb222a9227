// SPDX-License-Identifier: Apache-2.0
package io.couchflow.json;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.couchflow.errors.InputException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys that lead from the top of a document to a value. */
public record FieldPath(List<String> keys) {
    public static final FieldPath NONE = new FieldPath(List.of());
    public static final FieldPath ATTACHMENTS = new FieldPath(List.of("_attachments"));

    private static final Pattern ESCAPED = Pattern.compile("\\\\([.:,])");

    /** Reads {@code address.zip}. A backslash makes a dot, colon or comma part of a key. */
    public static FieldPath parse(String text) {
        List<String> keys = split(text, '.');
        if (keys.contains("")) {
            throw new InputException(Json.quote(text) + " is not a path such as address.zip.");
        }
        return new FieldPath(
                keys.stream().map(key -> ESCAPED.matcher(key).replaceAll("$1")).toList());
    }

    /** Splits a setting at each separator that has no backslash in front, and trims the parts. */
    public static List<String> split(String text, char separator) {
        return Splitter.onPattern("(?<!\\\\)[" + separator + "]").trimResults().splitToList(text);
    }

    /** Reads a setting's paths or patterns, with commas between them. */
    public static List<FieldPath> parseAll(String text, Function<String, FieldPath> parser) {
        return split(text, ',').stream()
                .filter(item -> !item.isEmpty())
                .map(parser)
                .distinct()
                .toList();
    }

    /** Reads a path in which each key may hold one star, or be two stars for any number of keys. */
    public static FieldPath parsePattern(String text) {
        FieldPath path = parse(text);
        if (path.keys.stream()
                .anyMatch(key -> !key.equals(PathPatterns.ANY_DEPTH) && key.indexOf('*') != key.lastIndexOf('*'))) {
            throw new InputException(
                    Json.quote(path.toString()) + " has more than one * in a key. For any depth, write **.phone.");
        }
        return path;
    }

    public FieldPath then(List<String> more) {
        return new FieldPath(Stream.concat(keys.stream(), more.stream()).toList());
    }

    public boolean startsWith(FieldPath start) {
        return start.keys.size() <= keys.size() && start.keys.equals(keys.subList(0, start.keys.size()));
    }

    /** Whether this pattern matches the path, or a start of it. */
    public boolean covers(FieldPath path) {
        return PathPatterns.of(List.of(this)).at(path).isMatched();
    }

    /** A text that no other path has. */
    public String identity() {
        return keys.stream().map(key -> key.length() + ":" + key).collect(joining());
    }

    @Override
    public String toString() {
        return keys.stream().map(key -> key.replaceAll("[.:,]", "\\\\$0")).collect(joining("."));
    }
}
