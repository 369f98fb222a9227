// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import java.util.Set;

/** Keeps a second run off some databases' tables until it is closed, or its process ends. */
public interface Lease extends AutoCloseable {
    /** Throws if another run has one of them. */
    void take(Set<String> databases);

    /** Called every second while the run lives, on the thread of a {@link LeaseRenewer}. */
    void renew();

    /** Called last on that thread, while the session is still open. It may not finish if the server is away. */
    void release();

    /** Frees what is held on this machine, after the session has closed. */
    @Override
    void close();
}
