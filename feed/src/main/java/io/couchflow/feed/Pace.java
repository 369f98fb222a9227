// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.time.Duration;
import java.util.function.IntSupplier;

/**
 * How hard a reader works, and how long it keeps trying.
 *
 * @param pageLimit the most changes to ask for in the next page
 * @param firstPatience how long a feed that has never been read may fail before the reader stops
 * @param patience the same for a feed that has been read
 */
public record Pace(int connections, IntSupplier pageLimit, Duration firstPatience, Duration patience) {
    public static final Duration FOR_EVER = Duration.ofNanos(Long.MAX_VALUE);
}
