// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

import io.couchflow.json.Json;
import org.jspecify.annotations.Nullable;

/** A document, a setting or the catalog stands in the way of a row. The message is fit to show to users. */
public class InputException extends CouchflowException {
    public InputException(String message) {
        super(message);
    }

    public InputException(String message, Throwable cause) {
        super(message, cause);
    }

    public static InputException unreadable(@Nullable String id, String fault) {
        return new InputException((id == null ? "A document" : "The document " + Json.quote(id)) + " " + fault + ".");
    }
}
