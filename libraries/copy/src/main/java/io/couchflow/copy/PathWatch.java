// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.UnmatchedPaths;
import java.util.List;
import java.util.Map;

/** Keeps a copy's {@link UnmatchedPaths} in its checkpoints, since a run that resumes sees only the later documents. */
final class PathWatch {
    private static final Mark<Map<String, String>> UNMATCHED = Mark.group("unmatched.");

    private final UnmatchedPaths paths;

    PathWatch(CopyPlan plan) {
        ColumnRules rules = TableSettings.columns(plan.config());
        paths = new UnmatchedPaths(rules.declarations(), rules.redactor());
    }

    /** Returns a stored position as its source made it. */
    Position resume(Position stored) {
        // Before every document is read again, perhaps under other settings, no path counts as found.
        if (stored.get(Reconciliation.MARK).orElse(null) != Reconciliation.EVERYTHING) {
            paths.resume(stored.get(UNMATCHED).orElse(Map.of()));
        }
        return stored.without(UNMATCHED);
    }

    /** Returns the page as it is to be stored. */
    ChangePage observe(ChangePage page) {
        for (Change change : page.changes()) {
            byte[] json = change.json();
            if (json != null) {
                paths.observe(json);
            }
        }
        return page.between(
                page.from().with(UNMATCHED, paths.state()), page.to().with(UNMATCHED, paths.state()));
    }

    List<String> report() {
        return paths.report();
    }
}
