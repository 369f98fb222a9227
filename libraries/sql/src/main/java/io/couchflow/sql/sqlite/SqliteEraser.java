// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Table;
import java.time.Duration;
import java.util.Set;

/**
 * Clears removed values out of a SQLite file's bytes. {@code secure_delete} zeroes a row where it lies. That leaves its
 * earlier versions in the log, and now and then a copy in the gap of a page that it once moved out of.
 */
final class SqliteEraser {
    /** Only a VACUUM clears those gaps. It rewrites the file, which would dwarf a small change to a large one. */
    private static final long MAX_VACUUM_BYTES = 128L << 20;
    /** So that a copy that is edited all day does not wear out its disk. */
    private static final long VACUUM_BYTES_PER_SECOND = 64 << 10;

    private volatile boolean needsVacuum;
    /** At the start, the log may hold values that a killed run removed. */
    private volatile boolean needsLogTruncation = true;

    private volatile long lastVacuum = System.nanoTime();

    /** Runs edits to these tables, and notes whether any did more than add a row. */
    void watch(SqlSession session, Set<Table> tables, Runnable edits) {
        if (needsVacuum && needsLogTruncation) {
            edits.run();
            return;
        }
        long before = changesButInserts(session, tables);
        edits.run();
        if (changesButInserts(session, tables) != before) {
            noteRemoval();
        }
    }

    void noteRemoval() {
        needsVacuum = true;
        needsLogTruncation = true;
    }

    private static long changesButInserts(SqlSession session, Set<Table> tables) {
        long count = number(session, "SELECT total_changes()");
        for (Table table : tables) {
            count -= number(
                    session,
                    "SELECT CAST(coalesce(max(_rowid_), 0) AS INTEGER) FROM "
                            + session.database().quote(table.name()));
        }
        return count;
    }

    /** Vacuums when the limit on its rate allows, or regardless at the end of a run, and empties the log. */
    void erase(SqlSession session, boolean atEnd) {
        try {
            if (needsVacuum) {
                long bytes = number(session, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
                long seconds = Duration.ofNanos(System.nanoTime() - lastVacuum).toSeconds();
                if (bytes <= MAX_VACUUM_BYTES && (atEnd || seconds * VACUUM_BYTES_PER_SECOND > bytes)) {
                    vacuum(session);
                }
            }
        } finally {
            if (needsLogTruncation || atEnd) {
                emptyLog(session);
            }
        }
    }

    /** Runs as a read, because VACUUM cannot run in a transaction. */
    void vacuum(SqlSession session) {
        lastVacuum = System.nanoTime();
        session.read(connection -> {
            needsLogTruncation = true;
            session.update("VACUUM");
            needsVacuum = false;
            return true;
        });
    }

    /** A reader that still needs the log is not waited for. */
    private void emptyLog(SqlSession session) {
        session.read(connection -> {
            session.query("PRAGMA busy_timeout = 0");
            boolean busy = number(session, "PRAGMA wal_checkpoint(TRUNCATE)") != 0;
            needsLogTruncation &= busy;
            return session.query("PRAGMA busy_timeout = " + Sqlite.BUSY_TIMEOUT_MS);
        });
    }

    private static long number(SqlSession session, String sql) {
        return Long.parseLong(session.query(sql).get(0).get(0));
    }
}
