// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import com.google.common.collect.Lists;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** SQLite cannot replace a view. It binds views by name, so no user's view stands in the way of a drop. */
final class SqliteViews extends StoredViews {
    SqliteViews(SqlSession session) {
        super(
                session,
                "SELECT name, sql FROM sqlite_master WHERE type = 'view'",
                "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type <> 'trigger'",
                "SELECT name FROM pragma_table_info(?) ORDER BY cid");
    }

    @Override
    public Outcome put(SqlView view, boolean exists) {
        return session.alter(connection -> {
            List<String> order = List.of();
            if (exists) {
                order = columnsIfValid(connection, view.name());
                SqlSession.execute(connection, SqlView.drop(session.database(), view.name()));
            }
            return attempt(connection, "CREATE " + view.definition(session.database(), order));
        });
    }

    private List<String> columnsIfValid(Connection connection, String view) {
        try {
            return Lists.transform(SqlSession.query(connection, columnsQuery, view), row -> row.get(0));
        } catch (SQLException readsADroppedTable) {
            return List.of();
        }
    }
}
