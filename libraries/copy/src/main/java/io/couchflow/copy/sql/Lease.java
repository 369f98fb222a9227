// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import java.util.Set;

/** Keeps a second run off some databases' tables until it is closed, or its process ends. */
interface Lease extends AutoCloseable {
    /** Throws if another run has one of them. */
    void take(Set<String> databases);

    /** What must be done every second while the run lives. Another thread calls it. */
    void tend();

    /** The last use of the session, by that same thread. It may not happen if the server is away. */
    void release();

    /** Follows the end of the session. */
    @Override
    void close();
}
