// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Position;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.flatten.UnmatchedPaths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps a copy's {@link UnmatchedPaths} in its checkpoints, since a run that resumes sees only the later documents. */
final class PathWatch {
    private static final String MARK = "unmatched.";

    private final UnmatchedPaths paths;

    PathWatch(CopyPlan plan) {
        paths = new UnmatchedPaths(TableSettings.columns(plan.config()));
    }

    /** Returns a stored position as its source made it. */
    Position resume(Position stored) {
        Map<String, String> state = new HashMap<>();
        Map<String, String> others = new HashMap<>();
        stored.marks().forEach((name, value) -> {
            if (name.startsWith(MARK)) {
                state.put(name.substring(MARK.length()), value);
            } else {
                others.put(name, value);
            }
        });
        paths.resume(state);
        return new Position(stored.seq(), others);
    }

    /** Returns the page as it is to be stored. */
    ChangePage observe(ChangePage page) {
        for (Change change : page.changes()) {
            byte[] json = change.json();
            if (json != null) {
                paths.observe(json);
            }
        }
        return new ChangePage(
                page.database(),
                marked(page.from()),
                marked(page.to()),
                page.changes(),
                page.caughtUp(),
                page.pending());
    }

    private Position marked(Position position) {
        Map<String, String> marks = new HashMap<>(position.marks());
        paths.state().forEach((name, nearest) -> marks.put(MARK + name, nearest));
        return new Position(position.seq(), marks);
    }

    List<String> report() {
        return paths.report();
    }
}
