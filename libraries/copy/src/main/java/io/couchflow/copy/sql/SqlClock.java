// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.TargetException;
import io.couchflow.json.JsonTree;
import io.couchflow.sql.SqlSession;
import java.time.Instant;
import java.util.Set;

/**
 * The time of a transaction, later than that of every transaction that commits before it. The last one is a row among
 * the checkpoints, which all runs share, and which each transaction keeps locked until it commits.
 */
record SqlClock(SqlSession session) {
    private static final String KEY = ":clock";
    private static final String SELECT = "SELECT checkpoint FROM couchflow_checkpoints WHERE source = ?";

    /** Not for use inside a transaction. */
    void ensure() {
        if (!session.exists(SELECT, KEY)) {
            session.writeUnlessDuplicate(() -> session.update(
                    "INSERT INTO couchflow_checkpoints (source, checkpoint) VALUES (?, ?)", KEY, json(0)));
        }
    }

    /** Call it once in a transaction, before any row is written. */
    Instant next() {
        Set<String> stored = session.values(SELECT + session.database().forUpdate(), KEY);
        if (stored.isEmpty()) {
            throw session.database().failure(TargetException.Reason.OUTAGE, "its row " + KEY + " has been deleted");
        }
        JsonTree last = JsonTree.parse(stored.iterator().next().getBytes(UTF_8));
        if (!last.text("version").equals("1")) {
            throw TargetException.refused("A newer release of Couchflow writes this copy. Upgrade this one.");
        }
        long now = Math.max(System.currentTimeMillis(), Long.parseLong(last.text("millis")) + 1);
        session.update("UPDATE couchflow_checkpoints SET checkpoint = ? WHERE source = ?", json(now), KEY);
        return Instant.ofEpochMilli(now);
    }

    private static String json(long millis) {
        return "{\"version\":1,\"millis\":" + millis + "}";
    }
}
