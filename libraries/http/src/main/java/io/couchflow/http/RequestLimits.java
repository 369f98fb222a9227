// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import io.couchflow.json.Json;
import java.time.Duration;
import java.util.regex.Pattern;
import okio.Buffer;

/**
 * What one request may take.
 *
 * @param silence how long the server may send nothing
 */
public record RequestLimits(Duration silence, long bytes, boolean isStreamed) {
    /** The largest answer of any kind, and so the largest document with its attachments. */
    public static final long MAX_BYTES = 64L << 20;

    public RequestLimits(Duration silence, long bytes) {
        this(silence, bytes, false);
    }

    /** A successful answer is then left to the caller, to read as it arrives and to limit in size. */
    public RequestLimits streamed() {
        return new RequestLimits(silence, bytes, true);
    }

    /** An answer was cut off at its limit. A smaller page may fit. */
    public static final class Exceeded extends RuntimeException {
        private static final Pattern FIRST_ID = Pattern.compile("\"id\":\"([^\"]{1,200})");

        public Exceeded(Buffer read) {
            super("The server's answer for one document is over " + (MAX_BYTES >> 20) + " MiB, Couchflow's limit"
                    + FIRST_ID.matcher(read.snapshot((int) Math.min(read.size(), 16_384))
                                    .utf8())
                            .results()
                            .findFirst()
                            .map(id -> ": " + Json.quote(id.group(1)))
                            .orElse("")
                    + ". Make it smaller, or leave it or its attachments out.");
        }
    }
}
