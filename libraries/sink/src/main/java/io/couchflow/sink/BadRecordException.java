// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sink;

import org.apache.kafka.connect.errors.DataException;

/** A record that no retry would store. The message never holds its body. */
public final class BadRecordException extends DataException {
    public BadRecordException(String message) {
        super(message);
    }

    public BadRecordException(String message, Throwable cause) {
        super(message, cause);
    }
}
