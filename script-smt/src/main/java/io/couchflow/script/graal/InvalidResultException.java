// SPDX-License-Identifier: Apache-2.0
package io.couchflow.script.graal;

/** What a script gave cannot be used. The message says what it did, and holds nothing from the document. */
public final class InvalidResultException extends RuntimeException {
    InvalidResultException(String fault) {
        super(fault, null, false, false);
    }
}
