// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.json.Json;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a PCRE pattern, and a place in it. Unless it begins with {@code (*UTF8)}, each byte is a character. */
final class PcreReader {
    private static final Pattern SETTINGS =
            Pattern.compile("(?:\\(\\*(?:UTF8?|UCP|LF|BSR_UNICODE|NO_START_OPT|NO_AUTO_POSSESS)\\))*+");

    private final String pattern;
    private final String settings;
    private final String text;
    private int position;
    private boolean quoting;

    PcreReader(String pattern) {
        this.pattern = pattern;
        // Erlang hands PCRE a C string.
        String whole = pattern.indexOf(0) < 0 ? pattern : pattern.substring(0, pattern.indexOf(0));
        Matcher start = SETTINGS.matcher(whole);
        settings = start.lookingAt() ? start.group() : "";
        text = (isUtf() ? whole : new String(whole.getBytes(UTF_8), ISO_8859_1)).substring(settings.length());
    }

    boolean isUtf() {
        return settings.contains("UTF");
    }

    /** Whether {@code \w} and its like go by Unicode's properties. */
    boolean isUcp() {
        return settings.contains("UCP");
    }

    void rewind() {
        position = 0;
        quoting = false;
    }

    boolean atEnd() {
        return position == text.length();
    }

    /** Moves past {@code \Q} and {@code \E}. Between the two, only {@link #next} finds anything. */
    void skipQuoteMarks() {
        while (text.startsWith("\\E", position) || sees("\\Q")) {
            quoting = text.charAt(position + 1) == 'Q';
            position += 2;
        }
    }

    int next() {
        if (atEnd()) {
            throw invalid("it ends too early");
        }
        int character = text.codePointAt(position);
        position += Character.charCount(character);
        return character;
    }

    boolean sees(String syntax) {
        return !quoting && text.startsWith(syntax, position);
    }

    boolean sees(Pattern syntax) {
        return !quoting && syntax.matcher(text).region(position, text.length()).lookingAt();
    }

    boolean skip(String syntax) {
        boolean seen = sees(syntax);
        position += seen ? syntax.length() : 0;
        return seen;
    }

    @Nullable
    MatchResult take(Pattern syntax) {
        Matcher matcher = syntax.matcher(text).region(position, text.length());
        if (quoting || !matcher.lookingAt()) {
            return null;
        }
        position = matcher.end();
        return matcher;
    }

    /** Goes back to before something that was taken. */
    void putBack(MatchResult taken) {
        position = taken.start();
    }

    IllegalArgumentException invalid(String reason) {
        return new IllegalArgumentException("The $regex " + Json.quote(pattern) + " is invalid: " + reason + ".");
    }

    IllegalArgumentException unsupported(String construct) {
        return new IllegalArgumentException("The $regex " + Json.quote(pattern) + " uses " + construct
                + ", which Couchflow cannot match as CouchDB does. Write it another way, or use a view.");
    }
}
