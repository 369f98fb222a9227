// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.couchflow.errors.ServerException;
import io.couchflow.json.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The numbers in one of Sync Gateway's sequence tokens: {@code seq}, {@code trigger:seq}, {@code low::seq} or
 * {@code low:trigger:seq}. A token is always stored and resumed as its text. These only compare it with the head.
 *
 * @param low the feed is complete through this, and the next sequence is late
 * @param trigger the grant or revocation because of which an older document is sent; 0 if there is none
 */
record SequenceToken(long low, long trigger, long seq) {
    static final String BEGINNING = "0";

    private static final Pattern FORM = Pattern.compile("(?:(\\d{1,18}):(\\d{0,18}):|(\\d{1,18}):)?(\\d{1,18})");

    static SequenceToken parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ServerException.fatal(Json.quote(text)
                    + " is not a sequence. Give \"0\", or one as Sync Gateway wrote it, such as \"42\" or \"10::20\".");
        }
        long seq = Long.parseLong(parts.group(4));
        String trigger = requireNonNullElse(parts.group(2), Strings.nullToEmpty(parts.group(3)));
        return new SequenceToken(
                parts.group(1) == null ? seq : Long.parseLong(parts.group(1)),
                trigger.isEmpty() ? 0 : Long.parseLong(trigger),
                seq);
    }

    /** The highest sequence that the database must have reached. */
    long highest() {
        return Math.max(trigger, seq);
    }

    /**
     * Whether this is a revoked document that changed after its revocation. A page must not end here: a channel that was
     * granted in the same update would resume above the document, and skip what lies between the two.
     */
    boolean isUnsafePageEnd() {
        return trigger > 0 && seq > trigger;
    }

    /** Whether every row up to that sequence has come, late ones apart. */
    boolean hasPassed(long head) {
        return trigger == 0 ? seq >= head : trigger > head;
    }
}
