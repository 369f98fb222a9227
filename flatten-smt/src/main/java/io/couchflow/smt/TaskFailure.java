// SPDX-License-Identifier: Apache-2.0
package io.couchflow.smt;

import org.jspecify.annotations.Nullable;

/** Ends the task without skipping the record. Under {@code errors.tolerance=all}, Connect skips on any Exception. */
final class TaskFailure extends Error {
    TaskFailure(@Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
