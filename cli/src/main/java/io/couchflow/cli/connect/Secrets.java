// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.couchflow.cli.console.Console;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps secrets out of payloads, and takes them out of text that other plugins wrote, such as a JDBC URL in a failure. */
public final class Secrets {
    private static final String MASK = "***";
    private static final String WORDS =
            "password|passwd|pwd|secret|token|credential|jaas|authorization|keyfile|(?:api|access|private|keystore)[._-]?key";
    private static final Pattern MAYBE_SECRET = Pattern.compile(WORDS, Pattern.CASE_INSENSITIVE);

    /** Narrower, since a setting such as {@code token.endpoint.url} must keep its value in a payload. */
    private static final Pattern SECRET = Pattern.compile("(?i).*(password\\d?|secret|token|\\.key|jaas\\.config)");

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{[\\w.-]+:[^}]+}");
    /** These also catch what a config provider gave the worker, which is not known here. */
    private static final List<Pattern> PLACES = List.of(
            Pattern.compile("(://)([^\\s/]+)(?=@)"),
            Pattern.compile("(?i)((?:" + WORDS + ")\\w{0,20}(?:\\s?=\\s?|\"\\s?:\\s?))(\"[^\"]*\"|'[^']*'|[^\\s&;]+)"),
            Pattern.compile("\\b((?:Bearer|Basic) )([\\w+/=.-]{12,})"));

    private final List<Pattern> known = new ArrayList<>();

    public Secrets(Map<String, String> config) {
        List<String> values = new ArrayList<>();
        config.forEach((name, value) -> {
            if (value.contains("${")) {
                known.add(Pattern.compile("(?<=Invalid value ).*(?= for configuration " + Pattern.quote(name) + ")"));
            }
            if (MAYBE_SECRET.matcher(name).find() && !isReference(value)) {
                values.add(value);
            }
            PLACES.forEach(place -> place.matcher(value)
                    .results()
                    .forEach(found -> values.add(
                            found.group(2).replaceAll("^[\"']|[\"']$", "").replaceFirst("^[^:]*:", ""))));
        });
        values.stream()
                .map(value -> Console.printable(value).strip())
                .filter(value -> !value.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                // A short one would be found inside ordinary words.
                .map(value -> (value.length() < 6 ? "(?<!\\w)%s(?!\\w)" : "%s").formatted(Pattern.quote(value)))
                .forEach(regex -> known.add(Pattern.compile(regex)));
    }

    public static boolean isSecret(String setting) {
        return SECRET.matcher(setting).matches();
    }

    /** Whether the value is for a worker's config provider to fill in. */
    public static boolean isReference(String value) {
        return REFERENCE.matcher(value).matches();
    }

    public static Stream<String> referencesIn(String value) {
        return REFERENCE.matcher(value).results().map(MatchResult::group);
    }

    /** Stands for a secret: the workers' environment variable that is named after its setting. */
    static String reference(String setting, String value) {
        return value.isEmpty() || isReference(value)
                ? value
                : "${env:" + setting.toUpperCase(Locale.ROOT).replaceAll("\\W", "_") + "}";
    }

    /** Returns one printable line. The text must not have been escaped or cut, or a secret would not be found. */
    public String hide(String text) {
        return mask(mask(Console.printable(text), known, 0), PLACES, 2);
    }

    /** Matches may overlap, so that masking one before looking for the next would leave a part of that. */
    private static String mask(String text, List<Pattern> patterns, int group) {
        RangeSet<Integer> secrets = TreeRangeSet.create();
        patterns.stream()
                .flatMap(pattern -> pattern.matcher(text).results())
                .forEach(found -> secrets.add(Range.closedOpen(found.start(group), found.end(group))));
        StringBuilder masked = new StringBuilder(text);
        secrets.asDescendingSetOfRanges()
                .forEach(secret -> masked.replace(secret.lowerEndpoint(), secret.upperEndpoint(), MASK));
        return masked.toString();
    }
}
