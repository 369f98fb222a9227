// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import io.couchflow.tables.flatten.ColumnRules;
import io.couchflow.tables.flatten.UnmatchedPaths;
import java.util.function.Consumer;

/**
 * Warns of declared and excluded paths that a first load's first documents lack. A transform never learns that it has
 * caught up, and after a restart it sees only the later changes, which prove nothing.
 */
final class UnmatchedPathCheck {
    static final int DOCUMENTS = 10_000;

    private final UnmatchedPaths paths;
    private final Consumer<String> warnings;
    private int seen;
    private boolean done;

    UnmatchedPathCheck(ColumnRules rules, Consumer<String> warnings) {
        this.paths = new UnmatchedPaths(rules);
        this.warnings = warnings;
    }

    /** @param firstOfItsTable whether the document's table had no columns before it */
    void observe(boolean firstOfItsTable, byte[] document) {
        done |= seen == 0 && !firstOfItsTable;
        if (!done) {
            paths.observe(document);
            if (++seen == DOCUMENTS) {
                finish();
            }
        }
    }

    void finish() {
        if (!done) {
            done = true;
            paths.report().forEach(line -> warnings.accept("After " + seen + " documents of this task: " + line));
        }
    }
}
