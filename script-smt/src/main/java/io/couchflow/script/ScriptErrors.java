// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.couchflow.errors.InputException;
import io.couchflow.javascript.Heap;
import io.couchflow.json.Json;
import io.couchflow.script.graal.InvalidResultException;
import io.couchflow.script.graal.OriginalDocument;
import io.couchflow.script.graal.ScriptSource;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.SourceSection;
import org.jspecify.annotations.Nullable;

/** Writes the message for a script's failure. The engine's exception is never kept as a cause, since it may quote the document. */
final class ScriptErrors {
    private static final int MAX_LENGTH = 300;
    private static final Pattern WORD = Pattern.compile("[\\w$[^\\p{ASCII}]]+");

    private static final Pattern MODULE_SYNTAX = Pattern.compile("^SyntaxError: .* but found (im|ex)port\\b");

    /** The words of the engine's usual messages, and of our own. */
    private static final Set<String> VOCABULARY = Set.copyOf(Splitter.on(' ')
            .splitToList("error typeerror rangeerror referenceerror syntaxerror urierror a an the of to in into on"
                    + " is not no be must with than cannot can read reading set setting add delete assign assignment"
                    + " convert mix destructure access redefine property properties undefined null function object"
                    + " array string number bigint symbol primitive iterable constructor defined extensible only"
                    + " constant variable before initialization invalid illegal valid unexpected expected token end"
                    + " input position json time date value values length count range digits argument precision"
                    + " between and or other types use explicit conversions because it integer empty initial reduce"
                    + " maximum call stack size exceeded regular expression uri malformed circular structure"
                    + " converting intermediate require available bundle modules one file"));

    private ScriptErrors() {}

    /**
     * @param document null while the script is loaded
     * @param stopped why the watchdog stopped it
     */
    static InputException explain(
            ScriptSource code,
            @Nullable OriginalDocument document,
            @Nullable RuntimeException failure,
            @Nullable String stopped) {
        int line = failure instanceof PolyglotException thrown ? line(code, thrown) : 0;
        return new InputException("The script " + Json.quote(code.name())
                + (document == null ? " cannot be loaded" : " failed on " + OriginalDocument.describe(document.id()))
                + (line == 0 ? "" : " at line " + line) + ": "
                + (stopped == null ? cause(code, document, failure) : stopped) + ".");
    }

    private static String cause(
            ScriptSource code, @Nullable OriginalDocument document, @Nullable RuntimeException failure) {
        String message = String.valueOf(failure == null ? null : failure.getMessage());
        if (failure instanceof InvalidResultException) {
            return message;
        }
        if (failure instanceof PolyglotException thrown && thrown.isResourceExhausted()) {
            return message.toLowerCase(Locale.ROOT).contains("stack")
                    ? "it recursed too deeply"
                    : Heap.NEARLY_FULL_MESSAGE;
        }
        if (document == null && MODULE_SYNTAX.matcher(message).find()) {
            return "import and export are not available. Use module.exports = f, and bundle the modules into one file";
        }
        String firstLine =
                Ascii.truncate(message, MAX_LENGTH, "").lines().findFirst().orElse("");
        String shown = document == null
                ? firstLine.replaceFirst(ScriptSource.SOURCE_NAME + ":\\d+:\\d+ ", "")
                : withoutData(firstLine, code);
        return shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?").replaceFirst("\\.$", "");
    }

    /** Any word that neither the script nor the engine wrote may come from the document, however it was changed. */
    private static String withoutData(String message, ScriptSource code) {
        Set<String> written = new HashSet<>();
        WORD.matcher(code.text()).results().forEach(word -> written.add(word.group()));
        return WORD.matcher(message)
                .replaceAll(
                        word -> written.contains(word.group()) || VOCABULARY.contains(Ascii.toLowerCase(word.group()))
                                ? Matcher.quoteReplacement(word.group())
                                : "*")
                .replaceAll("\\*([^\\w]*\\*)*", "***");
    }

    /** The innermost place in the script, or 0. An unclosed bracket is met in the wrapper, past the last line. */
    private static int line(ScriptSource code, PolyglotException thrown) {
        SourceSection place = thrown.getSourceLocation();
        for (PolyglotException.StackFrame frame : thrown.getPolyglotStackTrace()) {
            if (isInScript(place)) {
                break;
            }
            place = frame.getSourceLocation();
        }
        return isInScript(place)
                ? (int) Math.min(place.getStartLine(), code.text().lines().count())
                : 0;
    }

    private static boolean isInScript(@Nullable SourceSection place) {
        return place != null && place.getSource().getName().equals(ScriptSource.SOURCE_NAME);
    }
}
