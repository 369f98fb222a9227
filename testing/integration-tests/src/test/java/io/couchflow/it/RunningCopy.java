// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import java.util.List;

/** A copy that follows the database of {@link ClusterIT}. */
interface RunningCopy {
    /** What a copy does about a fault. For all but the first, it is stopped before the fault and started during it. */
    enum Move {
        FOLLOWS,
        RESUMES,
        STARTS_FRESH,
        IS_REPAIRED,
        /** The reload writes every row, is killed once it has begun, and is run again. */
        IS_RELOADED
    }

    void stop();

    /** Returns without waiting for any progress. */
    void start(Move move);

    /** Throws if the copy has stopped by itself. */
    void check();

    boolean hasProbe(String id);

    List<String> differences(Oracle oracle);
}
