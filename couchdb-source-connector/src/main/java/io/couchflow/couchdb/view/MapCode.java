// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.view;

import com.google.common.base.CharMatcher;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.SourceSection;
import org.graalvm.polyglot.Value;

/**
 * A map function as its design document has it.
 *
 * @param library the design document's {@code views.lib}, as JSON
 */
public record MapCode(String function, String library) {
    /**
     * Parses it, and runs nothing. CouchDB takes a program that ends in a function without a name, which is no
     * statement in standard JavaScript. It becomes one behind {@code 0,}.
     */
    Value parse(Context context) {
        try {
            return context.parse("js", function);
        } catch (PolyglotException e) {
            SourceSection place = e.getSourceLocation();
            String before = place == null
                    ? ""
                    : CharMatcher.whitespace().trimTrailingFrom(function.substring(0, place.getCharIndex()));
            if (!e.isSyntaxError() || !before.endsWith("function")) {
                throw e;
            }
            int keyword = before.lastIndexOf("function");
            return context.parse("js", function.substring(0, keyword) + "0," + function.substring(keyword));
        }
    }
}
