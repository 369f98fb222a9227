// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed;

import java.util.List;
import java.util.Optional;

/** What one database holds, for comparing a copy with it. Each method may throw a {@code ServerException}. */
public interface Listing {
    interface Fetcher {
        /** The documents of the very revisions that were listed. Its positions mean nothing. Makes no request yet. */
        Feed fetch(List<Change> listed);
    }

    /**
     * Every document from the beginning, with a tombstone for each that is deleted or not selected. {@link Source#feed}
     * resumes from its positions. Makes no request yet.
     *
     * @param bodies without them each document may be {@code {}}, and none is left out for its body
     */
    Feed read(boolean bodies);

    /** Whether bodies decide which documents a copy has. */
    boolean selectsByBody();

    /** Whether a deleted document stays listed until it is purged. If not, what a copy keeps of one is never removed. */
    boolean keepsTombstones();

    /** Empty if a row that has the listed revision may still be wrong, in a copy at this position. */
    default Optional<Fetcher> fetcher(Position stored) throws InterruptedException {
        return Optional.empty();
    }

    /**
     * Tombstones for those of some unlisted ids that the server confirms are gone, or that cannot be selected. Each is
     * {@linkplain Change#purged(String) purged}, unless its document is only deleted or out of reach.
     */
    List<Change> gone(List<String> ids) throws InterruptedException;

    /** Whether what answers now is what a position was read from: not restored or recreated, nor other replicas. */
    boolean canResume(Position stored) throws InterruptedException;
}
