// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.mango;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.management.ManagementFactory;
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
    // CouchDB gives up, with "no match", after ten million steps from one starting point. They take less than this.
    private static final long LIMIT_NANOS = Duration.ofSeconds(1).toNanos();

    private final org.joni.Regex compiled;

    Regex(String pattern) {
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

    boolean isFoundIn(String text) {
        byte[] subject = text.getBytes(UTF_8);
        Matcher matcher = compiled.matcherNoRegion(subject, 0, subject.length, LIMIT_NANOS);
        int result = matcher.search(0, subject.length, Option.NONE);
        if (result != Matcher.INTERRUPTED) {
            return result >= 0;
        }
        // A long text may take long although no one starting point does.
        int start = 0;
        do {
            int next = start + (subject.length == 0 ? 0 : compiled.getEncoding().length(subject[start]));
            result = searchWithinCpuLimit(matcher, start, next);
            start = next;
        } while (result == Matcher.FAILED && start < subject.length);
        return result >= 0;
    }

    // Joni's timeout goes by the clock, but time in which this thread did not run must not change a verdict.
    private static int searchWithinCpuLimit(Matcher matcher, int from, int to) {
        for (long timeout = LIMIT_NANOS; ; timeout *= 2) {
            long before = cpuNanos();
            matcher.setTimeout(timeout);
            int result = matcher.search(from, to, Option.NONE);
            if (result != Matcher.INTERRUPTED || before < 0 || cpuNanos() - before >= LIMIT_NANOS / 2) {
                return result;
            }
        }
    }

    private static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
