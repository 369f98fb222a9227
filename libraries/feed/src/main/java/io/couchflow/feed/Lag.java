// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

/**
 * How many changes or records lie beyond a committed offset.
 *
 * @param atLeast whether counting stopped here
 */
public record Lag(long count, boolean atLeast) {
    public static final Lag NONE = exactly(0);

    public static Lag exactly(long count) {
        return new Lag(count, false);
    }

    /** The rows of one page, of which there may be more if it is full. */
    public static Lag ofPage(int rows, int limit) {
        return new Lag(rows, rows >= limit);
    }

    public Lag plus(Lag other) {
        return new Lag(count + other.count, atLeast || other.atLeast);
    }
}
