// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Something that was seen to be wrong. Its texts are fit to show to users.
 *
 * @param remedy the step that mends it, or an empty text if the cause names it
 */
public record Problem(Health health, String cause, String remedy) {
    /** A connector with this problem leaves its cluster's verdict as it is. */
    public static final Problem FOREIGN = new Problem(Health.UNKNOWN, "Only Couchflow's sources can be measured.", "");

    /** A database with this problem leaves its connector's verdict as it is. */
    public static final Problem NOT_FOLLOWED = new Problem(
            Health.PAUSED,
            "It is no longer followed: it was dropped, or the settings no longer select it. Its rows stay.",
            "Remove its offset to take it off this list.");

    /** What a position says of its copy: that it is in doubt, or is being reconciled. Null if neither. */
    public static @Nullable Problem ofMarks(Position position, @Nullable Lag lag) {
        Optional<String> doubt = position.get(Reconciliation.DOUBT);
        if (doubt.isPresent()) {
            return new Problem(Health.IN_DOUBT, doubt.get(), "");
        }
        if (!position.has(Reconciliation.MARK)) {
            return null;
        }
        boolean feedWaits = position.get(Reconciliation.MARK).equals(Optional.of(Reconciliation.DIFFERENCES));
        return feedWaits && lag != null && lag.count() > 0
                ? new Problem(Health.UNKNOWN, "It is being compared with its copy. New changes wait until then.", "")
                : new Problem(Health.CATCHING_UP, "Its copy is being reconciled.", "");
    }
}
