// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import com.google.common.collect.Lists;
import io.couchflow.sql.SqlDatabase.IdList;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Kind;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The versions of a table's rows, one for each revision that a row has had. They are copied from the table on the
 * server, so no value is sent twice.
 */
public record HistoryTable(SqlSession session, Table table, String name) {
    private static final String IS_PRESENT = Column.VALID_TO + " IS NULL";

    /** See {@link SqlDatabase#createTable}. */
    public String create(String idAttributes) {
        SqlDatabase database = session.database();
        String time = database.type(Kind.TIMESTAMP);
        return database.createTable(
                name,
                idAttributes,
                table.columns(),
                ", " + Column.VALID_FROM + " " + time + " NOT NULL, " + Column.VALID_TO + " " + time
                        + ", PRIMARY KEY (id, " + Column.VALID_FROM + ")");
    }

    /**
     * Follows the table's own edits, in their transaction.
     *
     * @param ended the ids that have lost their rows, or been marked as deleted
     * @param nativeJson the history's columns of the database's JSON type
     */
    public void write(List<Row> puts, List<String> ended, Instant now, Set<String> nativeJson) {
        SqlDatabase database = session.database();
        Map<String, String> revisions = new HashMap<>();
        for (IdList ids : database.idLists(Lists.transform(puts, Row::id))) {
            String sql =
                    "SELECT id, rev FROM " + database.quote(name) + " WHERE " + IS_PRESENT + " AND id" + ids.test();
            session.query(sql, ids.after()).forEach(row -> revisions.put(row.get(0), row.get(1)));
        }
        List<String> closed = new ArrayList<>(ended);
        List<String> added = new ArrayList<>();
        List<String> replayed = new ArrayList<>();
        for (Row row : puts) {
            String before = revisions.get(row.id());
            if (before != null && before.equals(row.rev())) {
                replayed.add(row.id());
            } else {
                added.add(row.id());
                if (before != null) {
                    closed.add(row.id());
                }
            }
        }
        new RowsById(session, name, closed).update(Map.of(Column.VALID_TO, now), IS_PRESENT);
        Map<String, String> values = values(nativeJson);
        for (IdList ids : database.idLists(added)) {
            session.update(
                    "INSERT INTO " + database.quote(name) + " (id, " + Column.VALID_FROM + ", "
                            + String.join(", ", values.keySet()) + ") SELECT id, ?, "
                            + String.join(", ", values.values()) + " FROM " + database.quote(table.name())
                            + " t WHERE id" + ids.test(),
                    ids.after(database.toJdbc(now)));
        }
        // The same revision gives other values after a reload.
        for (IdList ids : database.idLists(replayed)) {
            session.update(
                    database.updateFrom(database.quote(name), database.quote(table.name()), values)
                            + " WHERE h.id = t.id AND h." + IS_PRESENT + " AND t.id" + ids.test() + " AND h.id"
                            + ids.test(),
                    ids.after(ids.after()));
        }
    }

    /** What each column but the id takes from the table {@code t}. */
    private Map<String, String> values(Set<String> nativeJson) {
        SqlDatabase database = session.database();
        Map<String, String> values = new HashMap<>(Map.of(Column.REV, "t." + Column.REV));
        for (Column column : table.columns()) {
            String value = "t." + database.quote(column.name());
            values.put(
                    database.quote(column.name()),
                    nativeJson.contains(column.name()) ? "CAST(" + value + " AS " + database.jsonType() + ")" : value);
        }
        return values;
    }
}
