// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.sink;

import org.apache.kafka.connect.errors.DataException;

/** A record that no retry would store. The message never holds its body. */
final class BadRecordException extends DataException {
    BadRecordException(String message) {
        super(message);
    }

    BadRecordException(String message, Throwable cause) {
        super(message, cause);
    }
}
