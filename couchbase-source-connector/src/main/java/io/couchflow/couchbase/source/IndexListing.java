// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import com.google.common.collect.Lists;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * What a collection's index lists. A copy is never compared with it by revision: a feed that went on from such a listing
 * would send every document again in its rescans.
 *
 * @param feeds makes a feed from the beginning, with or without bodies
 */
record IndexListing(SequenceIndex index, Function<Boolean, Feed> feeds) implements Listing {
    private static final long LOOKUP_BYTES = 16L << 20;

    @Override
    public Feed read(boolean bodies) {
        return feeds.apply(bodies);
    }

    @Override
    public boolean selectsByBody() {
        return false;
    }

    @Override
    public boolean keepsTombstones() {
        return false;
    }

    @Override
    public List<Change> gone(List<String> ids) throws InterruptedException {
        List<Change> gone = new ArrayList<>();
        for (List<String> left = ids; !left.isEmpty(); ) {
            List<Change> found =
                    index.fetch(Lists.transform(left, id -> new SequenceIndex.Entry(id, 0, "", 0)), LOOKUP_BYTES);
            found.stream()
                    .filter(change -> change.json() == null)
                    .forEach(change -> gone.add(Change.purged(change.id())));
            left = left.subList(found.size(), left.size());
        }
        return gone;
    }

    @Override
    public boolean canResume(Position stored) throws InterruptedException {
        long newest = SequenceToken.parse(stored.seq()).seq();
        return newest == 0 || !index.scan(newest - 1, SequenceIndex.END, 1).isEmpty();
    }
}
