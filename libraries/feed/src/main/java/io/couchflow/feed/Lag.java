// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

/**
 * How many changes or records lie beyond a committed offset.
 *
 * @param atLeast whether counting stopped here
 * @param end the {@link Position#number} of an offset that has them all behind it, or 0 if that is not known
 * @param oldestTime when the first of them was written, in milliseconds since 1970, or 0 if that is not known
 */
public record Lag(long count, boolean atLeast, long end, long oldestTime) {
    public static Lag exactly(long count) {
        return upTo(count, 0);
    }

    public static Lag upTo(long count, long end) {
        return new Lag(count, false, end, 0);
    }

    /** The rows of one page, of which there may be more if it is full. */
    public static Lag ofPage(int rows, int limit, long end) {
        return rows < limit ? upTo(rows, end) : new Lag(rows, true, 0, 0);
    }
}
