// SPDX-License-Identifier: Apache-2.0
package io.couchflow.errors;

/** A setting, or a file that one names, is wrong. */
public final class SettingsException extends CouchflowException {
    public SettingsException(String message) {
        super(message);
    }
}
