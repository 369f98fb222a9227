// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.http.RequestLimits;

/**
 * How much to ask for at once.
 *
 * @param longPoll whether the server should hold the request open while there is nothing new
 */
public record PageRequest(int limit, boolean longPoll, RequestLimits requestLimits) {
    public PageRequest withoutLongPoll() {
        return new PageRequest(limit, false, requestLimits);
    }
}
