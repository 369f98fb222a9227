// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script;

import io.couchflow.errors.InputException;

/** A script cannot be loaded, or fails on a document. The message is fit to show to users. */
public final class ScriptException extends InputException {
    ScriptException(String message) {
        super(message);
    }
}
