// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** A failure whose message is fit to show to users: it holds no secret and no document. */
public class CouchflowException extends RuntimeException {
    public CouchflowException(String message) {
        super(message);
    }

    public CouchflowException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Whether a later attempt may succeed. */
    public boolean isRetriable() {
        return false;
    }
}
