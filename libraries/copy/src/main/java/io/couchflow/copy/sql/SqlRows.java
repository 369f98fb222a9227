// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy.sql;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.couchflow.copy.Placement;
import io.couchflow.sql.HistoryTable;
import io.couchflow.sql.RowEdits;
import io.couchflow.sql.RowsById;
import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Column.Role;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.NativeJson;
import io.couchflow.tables.flatten.Row;
import io.couchflow.tables.flatten.RowKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a page's rows, with their times, marks and history. */
final class SqlRows {
    /** What a page does to one table, with the documents as rows. */
    record Edits(Table table, List<Row> puts, Placement.Edits placed) {}

    private final SqlSession session;
    private final SqlClock clock;
    private final boolean keepsHistory;
    private boolean hasClock;

    SqlRows(SqlSession session, boolean keepsHistory) {
        this.session = session;
        this.clock = new SqlClock(session);
        this.keepsHistory = keepsHistory;
    }

    /** Writes in one transaction, which begins with the given statements. */
    void write(List<Edits> page, Runnable first) {
        boolean timed = page.stream()
                .anyMatch(edits -> !edits.placed().isEmpty()
                        && (keepsHistory || edits.table().column(Role.SYNCED_AT) != null));
        if (timed && !hasClock) {
            clock.ensure();
            hasClock = true;
        }
        session.write(() -> {
            first.run();
            writeRows(page, timed ? clock.next() : Instant.EPOCH);
        });
    }

    private void writeRows(List<Edits> page, Instant now) {
        Map<Table, RowEdits> plain = new LinkedHashMap<>();
        List<Runnable> afterwards = new ArrayList<>();
        for (Edits edits : page) {
            Table table = edits.table();
            List<String> deletes = ids(edits.placed().deletes());
            List<String> marks = ids(edits.placed().marks());
            String history = keepsHistory ? table.history() : null;
            Set<String> nativeInHistory = nativeJson(edits, history);
            Set<String> nativeJson = Sets.union(nativeJson(edits, table.name()), nativeInHistory);
            for (Column column : table.columns()) {
                if (nativeJson.contains(column.name())) {
                    edits.puts().forEach(row -> toNativeJson(row, column));
                }
            }
            edits.puts().forEach(row -> row.stamp(now));
            plain.put(table, new RowEdits(deletes, edits.puts()));
            afterwards.add(() -> mark(table, marks, now));
            if (history != null) {
                afterwards.add(() -> {
                    new RowsById(session, history, ids(edits.placed().purges())).delete();
                    List<String> ended = new ArrayList<>(deletes);
                    ended.addAll(marks);
                    new HistoryTable(session, table, history).write(edits.puts(), ended, now, nativeInHistory);
                });
            }
        }
        session.database().write(session, plain);
        afterwards.forEach(Runnable::run);
    }

    private void mark(Table table, List<String> ids, Instant now) {
        Map<String, Object> values = new HashMap<>(Map.of(Column.DELETED, true));
        if (table.column(Role.SYNCED_AT) != null) {
            values.put(Role.SYNCED_AT.columnName, now);
        }
        new RowsById(session, table.name(), ids).update(values, Column.DELETED + " IS NOT TRUE");
    }

    /** The columns that a user has changed to the database's JSON type, as is possible at any time. */
    private Set<String> nativeJson(Edits edits, @Nullable String table) {
        List<String> columns = edits.table().columns().stream()
                .filter(column -> column.kind().type() == Kind.Type.JSON && column.role() != Role.RAW)
                .map(Column::name)
                .toList();
        return table == null || edits.puts().isEmpty() ? Set.of() : session.nativeJson(table, columns);
    }

    private static void toNativeJson(Row row, Column column) {
        if (column.position() < row.values().size() && row.values().get(column.position()) instanceof String text) {
            row.values().set(column.position(), NativeJson.of(text));
        }
    }

    private static List<String> ids(List<RowKey> keys) {
        return List.copyOf(Lists.transform(keys, RowKey::id));
    }
}
