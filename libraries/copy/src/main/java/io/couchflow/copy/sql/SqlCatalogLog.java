// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.collect.Lists;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.CatalogLog;
import io.couchflow.tables.catalog.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The catalog as a table beside the rows. Runs for different databases share it. */
public final class SqlCatalogLog implements CatalogLog {
    static final String TABLE = "couchflow_catalog";
    private static final int ENTRIES_PER_STATEMENT = 100;

    private final SqlSession session;
    private long end;

    /** The table must exist. */
    public SqlCatalogLog(SqlSession session) {
        this.session = session;
    }

    static void create(SqlSession session) {
        session.ensureTable(
                TABLE, "ordinal BIGINT PRIMARY KEY, entry " + session.database().type(Kind.TEXT) + " NOT NULL");
    }

    /** Where another run has taken the next ordinal, the claim is lost, and the catalog reads on and claims again. */
    @Override
    public void append(List<String> entries) {
        long ordinal = end;
        for (List<String> some : Lists.partition(entries, ENTRIES_PER_STATEMENT)) {
            List<Object> values = new ArrayList<>();
            for (String entry : some) {
                values.add(++ordinal);
                values.add(entry);
            }
            String rows = SqlSession.placeholders(some.size(), 2);
            String insert = "INSERT INTO " + TABLE + " (ordinal, entry) VALUES " + rows;
            if (!session.writeUnlessDuplicate(() -> session.update(insert, values.toArray()))) {
                return;
            }
        }
    }

    @Override
    public List<String> readNew() {
        List<String> entries = new ArrayList<>();
        for (List<String> row : after(end)) {
            end = Long.parseLong(row.get(0));
            if (!row.get(1).isEmpty()) {
                entries.add(row.get(1));
            }
        }
        return entries;
    }

    /** Empties the entries of some tables. The rows stay, because another run counts on the ordinals. */
    void erase(Set<String> tables) {
        List<Long> ordinals = after(0).stream()
                .filter(row -> CatalogLog.isAbout(tables, row.get(1)))
                .map(row -> Long.valueOf(row.get(0)))
                .toList();
        for (List<Long> some : Lists.partition(ordinals, ENTRIES_PER_STATEMENT)) {
            session.update(
                    "UPDATE " + TABLE + " SET entry = '' WHERE ordinal IN " + SqlSession.placeholders(some.size()),
                    some.toArray());
        }
    }

    private List<List<String>> after(long ordinal) {
        return session.query("SELECT ordinal, entry FROM " + TABLE + " WHERE ordinal > ? ORDER BY ordinal", ordinal);
    }
}
