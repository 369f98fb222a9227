// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.config;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import io.couchflow.copy.UserFile;
import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/**
 * A key and its value in a properties file. Any of it may be a secret, so messages give only its place.
 *
 * @param place the file and the line
 */
record PropertyLine(String place, String key, String value) {
    /** An escape that can mean only one thing. {@code \t} and {@code \n} are far more often parts of a Windows path. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\:=#!;'/ ]|u\\p{XDigit}{4})");

    private static final String QUOTE = "[\"'\u2018-\u201f]";

    /** What {@link Properties} would silently read otherwise than it was meant, as it is written between the escapes. */
    private static final ImmutableMap<Pattern, String> MISREADINGS = ImmutableMap.of(
            // Emoji and some scripts need their joiners.
            Pattern.compile("(?!(?<=\\P{ASCII})[\\u200c\\u200d])[\\p{Cc}\\p{Cf}\\p{Z}&&[^\t ]]"),
            "It has an invisible character or a no-break space. Remove that, and save the file as UTF-8.",
            Pattern.compile("\\\\"),
            "It has a single backslash, which would be dropped. Write it twice, or in a path write / instead.",
            Pattern.compile("\\h(#|;|//|!\\h)|^[^=]*=#\\h|;$"),
            "It seems to end in a comment or a semicolon, which would be part of the value. Put a comment on a line of"
                    + " its own, or a backslash before a sign that belongs to the value.",
            Pattern.compile("^[^\\h:=]+[\\h:=]+" + QUOTE + ".*" + QUOTE + "$"),
            "Its value is in quotes, which would be part of it. Leave them out, or write the first as \\u0022 or \\'.",
            Pattern.compile("^[^\\h:=]+\\h*[:=][:=>]\\h|^[^\\h:=]+\\h*:="),
            "It has more than one sign between its key and its value. Write key=value.");

    static List<PropertyLine> readAll(UserFile file) {
        List<String> lines = file.text().lines().toList();
        List<PropertyLine> entries = new ArrayList<>();
        for (int next = 0; next < lines.size(); ) {
            String place = Json.quote(file.name()) + ", line " + (next + 1);
            StringBuilder text = new StringBuilder(unindent(lines.get(next++)));
            if (trim(text).matches("(?s)|[#!].*")) {
                continue;
            }
            while (continues(lines.get(next - 1))) {
                if (next == lines.size() || !lines.get(next).matches("(?s)\\h+[^\\h#].*")) {
                    throw new ConfigException(place + ": It ends in a backslash, which joins the next line to it."
                            + " Indent that line, or remove the backslash.");
                }
                text.setLength(text.length() - 1);
                text.append(unindent(lines.get(next++)));
            }
            entries.add(parse(place, text.toString()));
        }
        if (file.text().isBlank()) {
            throw new ConfigException(Json.quote(file.name()) + " is empty.");
        }
        return entries;
    }

    private static boolean continues(String line) {
        return (line.length() - CharMatcher.is('\\').trimTrailingFrom(line).length()) % 2 == 1;
    }

    private static PropertyLine parse(String place, String text) {
        String written = ESCAPE.matcher(trim(text)).replaceAll("_");
        MISREADINGS.forEach((sign, problem) -> {
            if (sign.matcher(written).find()) {
                throw new ConfigException(place + ": " + problem);
            }
        });
        Properties property = new UserFile(place, text).properties();
        if (property.isEmpty()) {
            throw new ConfigException(place + ": It has only a backslash, which joins it to no setting. Remove that.");
        }
        String key = property.stringPropertyNames().iterator().next();
        return new PropertyLine(place, trim(key), trim(property.getProperty(key)));
    }

    private static String unindent(String line) {
        return CharMatcher.whitespace().trimLeadingFrom(line);
    }

    /** Also of the no-break spaces that text from a web page has. */
    private static String trim(CharSequence text) {
        return CharMatcher.whitespace().trimFrom(text);
    }

    ConfigException refusal(String problem) {
        return new ConfigException(place + ": " + problem);
    }

    @Override
    public String toString() {
        return place;
    }
}
