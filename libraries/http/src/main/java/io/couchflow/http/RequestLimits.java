// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import io.couchflow.json.Json;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * What one request may take.
 *
 * @param silence how long the server may send nothing
 */
public record RequestLimits(Duration silence, long bytes) {
    /** The largest answer of any kind, and so the largest document with its attachments. */
    public static final long MAX_BYTES = 64L << 20;

    /** An answer was cut off at its limit. A smaller page may fit. */
    public static final class Exceeded extends RuntimeException {
        private static final Pattern FIRST_ID = Pattern.compile("\"id\":\"([^\"]{1,200})");

        Exceeded(String start) {
            super("The server's answer for one document is over " + (MAX_BYTES >> 20) + " MiB, Couchflow's limit"
                    + FIRST_ID.matcher(start)
                            .results()
                            .findFirst()
                            .map(id -> ": " + Json.quote(id.group(1)))
                            .orElse("")
                    + ". Make it smaller, or leave it or its attachments out.");
        }
    }
}
