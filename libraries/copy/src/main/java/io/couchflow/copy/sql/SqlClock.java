// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import io.couchflow.errors.TargetException;
import io.couchflow.sql.CheckpointTable;
import io.couchflow.sql.SqlSession;
import java.time.Instant;

/**
 * The time of a transaction, later than that of every transaction that commits before it. The last one is a row among
 * the checkpoints, which all runs share, and which each transaction keeps locked until it commits.
 */
record SqlClock(SqlSession session) {
    private static final String KEY = ":clock";

    /** Not for use inside a transaction. */
    void ensure() {
        CheckpointTable table = new CheckpointTable(session);
        if (table.get(KEY, "").isEmpty()) {
            session.writeUnlessDuplicate(() -> table.insert(KEY, json(0)));
        }
    }

    /** Call it once in a transaction, before any row is written. */
    Instant next() {
        CheckpointTable table = new CheckpointTable(session);
        String last = table.get(KEY, session.database().forUpdate())
                .orElseThrow(() -> session.database()
                        .failure(TargetException.Reason.OUTAGE, "its row " + KEY + " has been deleted"));
        long now = Math.max(System.currentTimeMillis(), Long.parseLong(CheckpointTable.field(last, "millis")) + 1);
        table.update(KEY, json(now));
        return Instant.ofEpochMilli(now);
    }

    private static String json(long millis) {
        return "{\"version\":1,\"millis\":" + millis + "}";
    }
}
