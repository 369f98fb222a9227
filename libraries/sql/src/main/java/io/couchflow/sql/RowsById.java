// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import com.google.common.collect.Lists;
import io.couchflow.sql.SqlDatabase.IdList;
import java.util.List;
import java.util.Map;

/**
 * Changes those rows of a table that have one of some values in a column. It fails rather than miss one.
 *
 * @param column the id, or another column that has an index
 */
public record RowsById(SqlSession session, String table, String column, List<String> ids) {
    public RowsById(SqlSession session, String table, List<String> ids) {
        this(session, table, "id", ids);
    }

    /** The condition holds of the rows that need these values, and no longer once they have them */
    public void update(Map<String, Object> values, String condition) {
        SqlDatabase database = session.database();
        List<String> names = List.copyOf(values.keySet());
        String assignments = String.join(", ", Lists.transform(names, name -> database.quote(name) + " = ?"));
        run(
                "UPDATE " + database.quote(table) + " SET " + assignments,
                condition,
                values.values().stream().map(database::toJdbc).toArray());
    }

    public void delete() {
        run("DELETE FROM " + session.database().quote(table), "1 = 1");
    }

    private void run(String statement, String condition, Object... values) {
        SqlDatabase database = session.database();
        for (IdList some : database.idLists(ids)) {
            String where = " WHERE " + condition + " AND " + database.quote(column) + some.test();
            int changed = session.update(statement + where, some.after(values));
            database.afterEdit(session, table, where, some.after(), changed);
        }
    }
}
