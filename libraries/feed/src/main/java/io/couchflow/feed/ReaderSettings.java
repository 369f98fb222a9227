// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.time.Duration;
import java.util.function.IntSupplier;

/**
 * The concurrency, page size and retry timeout of a {@link FeedReader}.
 *
 * @param pageLimit the most changes to ask for in the next page
 * @param retryTimeout how long a feed may fail before the reader stops
 */
public record ReaderSettings(int connections, IntSupplier pageLimit, Duration retryTimeout) {
    public static final Duration FOR_EVER = Duration.ofNanos(Long.MAX_VALUE);
}
