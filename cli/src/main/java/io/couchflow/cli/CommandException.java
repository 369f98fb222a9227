// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.errors.CouchflowException;

/** The command cannot go on. The message is fit to show to users. */
public final class CommandException extends CouchflowException {
    public CommandException(String message) {
        super(message);
    }
}
