// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.mysql;

import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import io.couchflow.tables.catalog.Column;
import java.util.Optional;
import java.util.Set;

/** MySQL replaces any view in place, and shows its definition only to a role with SHOW VIEW. */
final class MysqlViews extends StoredViews {
    private static final String NAMED = " WHERE table_schema = database() AND table_name = ?";

    MysqlViews(SqlSession session) {
        super(
                session,
                "SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = database()",
                "SELECT (SELECT view_definition FROM information_schema.views v WHERE v.table_schema ="
                        + " t.table_schema AND v.table_name = t.table_name) FROM information_schema.tables t" + NAMED,
                "SELECT column_name FROM information_schema.columns" + NAMED + " ORDER BY ordinal_position");
    }

    /** A view whose definition is hidden is taken for Couchflow's if it has the right columns. */
    @Override
    public Optional<String> nameConflict(SqlView view) {
        String hidden = "SELECT 1 FROM information_schema.views" + NAMED + " AND view_definition = ''";
        return session.exists(hidden, view.name())
                        && columns(view.name()).equals(view.columns().keySet())
                ? Optional.empty()
                : super.nameConflict(view).map(text -> text + " If it is Couchflow's, grant SHOW VIEW.");
    }

    @Override
    public boolean hasBinaryKey(String table) {
        return session.exists(
                "SELECT 1 FROM information_schema.columns" + NAMED + " AND column_name = ? AND data_type = 'varbinary'",
                table,
                Column.ID);
    }

    @Override
    public Outcome put(SqlView view, boolean exists) {
        return session.alter(connection -> attempt(
                connection,
                "CREATE OR REPLACE " + view.definition(session.database(), exists ? columns(view.name()) : Set.of())));
    }
}
