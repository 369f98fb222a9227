// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import io.couchflow.feed.Change;
import java.util.function.Consumer;

/** The rows that a copy holds: a target's tables, or a task's topics. */
public interface CopyContents {
    /**
     * Gives every row of a database, in any order. It is called on a thread of its own, once the pages before the need
     * arose have been {@linkplain ReconcilingSource#written written}. Later pages may be written meanwhile.
     *
     * @throws UnreadableCopyException if there may be more rows than it gave
     */
    void read(String database, Consumer<Observation> rows) throws InterruptedException;

    /** A listed change under the id that its row has. It names a table only where the id alone decides that. */
    default Observation observe(String database, Change listed) {
        return Observation.listed(database, listed.id(), listed, null);
    }
}
