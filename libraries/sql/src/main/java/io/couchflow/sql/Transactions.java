// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends a connection for one transaction at a time. A call from inside a transaction joins it. */
public interface Transactions {
    /** Uses the connection, and does not keep it. */
    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    <T> T read(Work<T> work);

    /** For a change of schema. The work is run again if readers hold the lock that it needs. */
    <T> T alter(Work<T> work);
}
