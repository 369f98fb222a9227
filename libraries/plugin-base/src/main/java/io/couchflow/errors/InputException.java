// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** A document, a setting or the catalog stands in the way of a row. The message is fit to show to users. */
public class InputException extends CouchflowException {
    public InputException(String message) {
        super(message);
    }

    public InputException(String message, Throwable cause) {
        super(message, cause);
    }
}
