// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.reconcile;

import io.couchflow.errors.CouchflowException;

/** A copy's rows cannot be read, or not all of them, and waiting will not help. The message names the cure. */
public final class UnreadableCopyException extends CouchflowException {
    public UnreadableCopyException(String message) {
        super(message);
    }
}
