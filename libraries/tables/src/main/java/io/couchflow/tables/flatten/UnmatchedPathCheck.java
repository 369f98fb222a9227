// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import java.util.function.Consumer;

/**
 * Warns of the paths in a task's settings that a first load's first documents lack. A transform never learns that it
 * has caught up, and after a restart a task sees only the later changes, which prove nothing.
 */
public final class UnmatchedPathCheck {
    static final int DOCUMENTS = 10_000;

    private final UnmatchedPaths paths;
    private final Consumer<String> warnings;
    private int seen;
    private boolean done;

    public UnmatchedPathCheck(UnmatchedPaths paths, Consumer<String> warnings) {
        this.paths = paths;
        this.warnings = warnings;
    }

    /** Does nothing, now or later, unless the first call says that this is a first load. */
    public void observe(boolean isFirstLoad, byte[] document) {
        done |= seen == 0 && !isFirstLoad;
        if (!done) {
            paths.observe(document);
            if (++seen == DOCUMENTS) {
                finish();
            }
        }
    }

    public void finish() {
        if (!done) {
            done = true;
            paths.report().forEach(line -> warnings.accept("After " + seen + " documents of this task: " + line));
        }
    }
}
