// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jcodings.Encoding;
import org.jcodings.specific.ISO8859_1Encoding;
import org.jcodings.specific.UTF8Encoding;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Syntax;
import org.joni.WarnCallback;
import org.joni.exception.JOniException;

/** A {@code $regex}. CouchDB runs PCRE on the bytes of the text. Joni runs it here, and keeps its stack on the heap. */
final class Regex {
    private final org.joni.Regex compiled;
    private final Duration timeLimit;

    Regex(String pattern) {
        this(pattern, Duration.ofSeconds(30));
    }

    Regex(String pattern, Duration timeLimit) {
        this.timeLimit = timeLimit;
        PcreReader source = new PcreReader(pattern);
        Encoding encoding = source.isUtf() ? UTF8Encoding.INSTANCE : ISO8859_1Encoding.INSTANCE;
        byte[] translated = PcreTranslator.translate(source).getBytes(UTF_8);
        try {
            compiled = new org.joni.Regex(
                    translated, 0, translated.length, Option.NONE, encoding, Syntax.RUBY, WarnCallback.NONE);
        } catch (JOniException e) {
            throw source.unsupported("what Joni calls \"" + e.getMessage() + "\"");
        }
    }

    /** CouchDB gives up with "no match" after ten million of PCRE's steps. Joni's are others, so it has no verdict then. */
    boolean isFoundIn(String text) {
        byte[] subject = text.getBytes(UTF_8);
        int result = compiled.matcherNoRegion(subject, 0, subject.length, timeLimit.toNanos())
                .search(0, subject.length, Option.NONE);
        if (result == Matcher.INTERRUPTED) {
            throw new Selector.NoVerdict("a $regex is still backtracking after " + timeLimit.toSeconds() + " s");
        }
        return result >= 0;
    }
}
