// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

import com.google.common.base.CharMatcher;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/** A script's text, and what errors call it. */
public record ScriptSource(String text, String name) {
    /** The engine's name for it, which tells its lines from those of the prelude and of {@code eval}. */
    public static final String SOURCE_NAME = "script";

    /** Parses it, and runs nothing. The result evaluates to a function of {@code module} and {@code exports}. */
    public Value parse(Context context) {
        String body = text.replaceFirst("^\uFEFF?#!", "//");
        try {
            String expression = CharMatcher.whitespace().or(CharMatcher.is(';')).trimTrailingFrom(body);
            return parse(context, "return (" + expression + "\n)");
        } catch (PolyglotException notOneExpression) {
            if (!notOneExpression.isSyntaxError()) {
                throw notOneExpression;
            }
            return parse(context, body);
        }
    }

    /** The wrapper shares the first line, so that lines keep their numbers. */
    private static Value parse(Context context, String body) {
        return context.parse(Source.newBuilder("js", "(function (module, exports) {" + body + "\n})", SOURCE_NAME)
                .buildLiteral());
    }
}
