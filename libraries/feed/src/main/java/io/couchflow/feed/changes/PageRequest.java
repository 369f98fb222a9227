// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.http.RequestLimits;

/**
 * How much to ask for at once.
 *
 * @param limit the changes that fit a page
 * @param answerLimit the least to ask for, where an answer can be cut into pages
 * @param longPoll whether the server should hold the request open while there is nothing new
 */
public record PageRequest(int limit, int answerLimit, boolean longPoll, RequestLimits requestLimits) {
    public static PageRequest ofOneChange(boolean longPoll, RequestLimits limits) {
        return new PageRequest(1, 1, longPoll, limits);
    }

    public PageRequest withoutLongPoll() {
        return new PageRequest(limit, answerLimit, false, requestLimits);
    }
}
