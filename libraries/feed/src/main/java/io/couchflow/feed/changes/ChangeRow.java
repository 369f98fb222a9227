// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.changes;

import io.couchflow.feed.Change;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Map;

/**
 * A row of {@code _changes}.
 *
 * @param change its JSON is the row's {@code doc}, also for a delete
 * @param losers the leaf revisions that the row lists behind the winner
 * @param others the fields that only some servers write
 */
public record ChangeRow(Change change, boolean deleted, List<String> losers, Map<String, JsonTree> others) {
    public String id() {
        return change.id();
    }

    public boolean isDesign() {
        return id().startsWith("_design/");
    }

    /** Whether this is the only state that the document has ever had, purges apart. Needs {@code style=all_docs}. */
    public boolean isFirstState() {
        return !deleted
                && losers.isEmpty()
                && change.rev() != null
                && change.rev().startsWith("1-");
    }

    public ChangeRow with(Change replacement) {
        return new ChangeRow(replacement, deleted, losers, others);
    }
}
