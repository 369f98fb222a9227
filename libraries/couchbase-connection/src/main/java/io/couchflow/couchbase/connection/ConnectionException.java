// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

/** A connection that cannot be made, and the setting to look at. */
public final class ConnectionException extends RuntimeException {
    private final String setting;

    ConnectionException(String setting, String message) {
        super(message);
        this.setting = setting;
    }

    public String setting() {
        return setting;
    }
}
