// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

/** What a transaction is for, which decides how long it may wait and be waited for. */
public enum TransactionKind {
    /** A query of the user's own, under the server's own limits. */
    USER,
    READ,
    WRITE,
    /** A change of schema. Readers queue behind it while it waits for its lock, so it gives up after a moment. */
    ALTER;

    public boolean writes() {
        return this == WRITE || this == ALTER;
    }
}
