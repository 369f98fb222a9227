// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.couchflow.copy.UserText;
import io.couchflow.json.JsonTree;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Where a command prints, and its environment variables. */
public record Console(PrintWriter out, PrintWriter err, Map<String, String> environment) {
    /** What a terminal would obey or hide. */
    private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    public static final String CLEAR_LINE = "\r\033[K";

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    /** How much a line of the log matters. */
    public enum Level {
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    public Console {
        environment = UserText.requireWhole(environment);
    }

    /** Whether standard error is a terminal. The launcher knows, and Java cannot tell. */
    public boolean isTerminal() {
        return Boolean.getBoolean("couchflow.terminal");
    }

    /** A variable, which is empty if it is unset. */
    public String variable(String name) {
        return environment.getOrDefault(name, "").strip();
    }

    /** {@code DEBUG} is a list of names with wildcards, as Node's programs take it. */
    public boolean isDebugging() {
        return Splitter.onPattern("[\\s,]+")
                .splitToStream(variable("DEBUG"))
                .anyMatch(name -> name.matches("(?i)\\*|1|true|couch(flow|warehouse|\\*).*"));
    }

    public void warn(String line) {
        err.println(printable(line));
    }

    /** A copy's event. Off a terminal it has a time and a level. On one, it takes the place of the progress bar. */
    public void log(Level level, String line) {
        String start =
                isTerminal() ? CLEAR_LINE : TIME.format(Instant.now()) + " " + Strings.padEnd(level.name(), 6, ' ');
        err.println(start + printable(line));
    }

    /** Says why the command fails. */
    public void error(String line) {
        warn("couchflow: " + line);
    }

    /** Text that came from elsewhere, as one line with nothing that a terminal would obey. */
    public static String printable(String text) {
        return HIDDEN.matcher(text.replaceAll("[\t\r\n]", " ")).replaceAll("?");
    }

    /** Such as "1 row" or "1,200 rows". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** One line of JSON, with everything escaped that a terminal would obey or hide. */
    public static String json(Object value) {
        return HIDDEN.matcher(new String(new JsonTree(value).toJson(), UTF_8))
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(unit -> String.format(Locale.ROOT, "\\\\u%04x", unit))
                        .collect(joining()));
    }
}
