// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import com.google.common.collect.Sets;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.SqlView;
import io.couchflow.sql.StoredViews;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Set;

/** PostgreSQL replaces a view only if it keeps its columns, and drops one only if no other depends on it. */
final class PostgresqlViews extends StoredViews {
    private static final String RELATIONS =
            " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = current_schema()";
    private static final String COLUMNS_CHANGED = "42P16";
    private static final String DEPENDED_ON = "2BP01";

    PostgresqlViews(SqlSession session) {
        super(
                session,
                "SELECT viewname, definition FROM pg_views WHERE schemaname = current_schema()",
                "SELECT pg_get_viewdef(c.oid)" + RELATIONS + " WHERE relname = ?",
                "SELECT attname" + RELATIONS + " JOIN pg_attribute ON attrelid = c.oid"
                        + " WHERE relname = ? AND attnum > 0 AND NOT attisdropped ORDER BY attnum");
    }

    @Override
    public Outcome put(SqlView view, boolean exists) {
        // Another run that shares the table may have made the view just now.
        return session.alter(connection -> replace(connection, view));
    }

    /** A replaced view loses its options, though they decide whose rights and policies apply. A dropped one loses its grants too. */
    private Outcome replace(Connection connection, SqlView view) throws SQLException {
        List<String> privileges = privileges(view.name());
        Outcome outcome = attempt(connection, create(view, columns(view.name())));
        if (outcome == Outcome.BLOCKED) {
            outcome = drop(view.name());
            if (outcome == Outcome.DONE) {
                SqlSession.execute(connection, create(view, Set.of()));
            }
        }
        for (String statement : privileges) {
            outcome = outcome == Outcome.DONE ? attempt(connection, statement) : outcome;
        }
        return outcome;
    }

    @Override
    public List<String> privileges(String name) {
        return List.copyOf(session.values(
                "SELECT format('ALTER VIEW %I SET (%s)', relname, array_to_string(reloptions, ', '))" + RELATIONS
                        + " WHERE relname = ? AND reloptions IS NOT NULL"
                        + " UNION ALL SELECT format('GRANT %s ON %I TO %s%s', privilege_type, relname, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,"
                        + " CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)" + RELATIONS
                        + ", aclexplode(relacl) WHERE relname = ? AND grantee <> relowner",
                name,
                name));
    }

    private String create(SqlView view, Set<String> firstColumns) {
        return "CREATE OR REPLACE " + view.definition(session.database(), firstColumns);
    }

    /**
     * A view reads with its owner's rights, which would show readers the rows that a table's policies hide from them.
     * A view that has the option already, either way, is left as it is.
     */
    @Override
    public void applyRowSecurity(Set<String> views) {
        String bypassing = "SELECT DISTINCT c.relname" + RELATIONS
                + " JOIN pg_rewrite r ON r.ev_class = c.oid"
                + " JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid"
                + " JOIN pg_class t ON t.oid = d.refobjid AND t.relrowsecurity"
                + " WHERE pg_has_role(c.relowner, 'USAGE') AND current_setting('server_version_num')::int >= 150000"
                + " AND coalesce(c.reloptions::text, '') NOT LIKE '%security_invoker%'";
        if (!views.isEmpty()) {
            Sets.intersection(session.values(bypassing), views)
                    .forEach(view -> session.alter(connection -> attempt(
                            connection,
                            "ALTER VIEW " + session.database().quote(view) + " SET (security_invoker = true)")));
        }
    }

    @Override
    public Set<String> dependents(String name) {
        return session.values(
                "SELECT DISTINCT r.ev_class::regclass::text" + RELATIONS
                        + " JOIN pg_depend d ON d.refobjid = c.oid JOIN pg_rewrite r ON r.oid = d.objid"
                        + " WHERE relname = ? AND r.ev_class <> c.oid ORDER BY 1",
                name);
    }

    /** Without a savepoint, any error would abort the transaction. */
    @Override
    protected Outcome attempt(Connection connection, String sql) throws SQLException {
        Savepoint before = connection.setSavepoint();
        Outcome outcome;
        try {
            outcome = super.attempt(connection, sql);
        } catch (SQLException e) {
            if (!COLUMNS_CHANGED.equals(e.getSQLState()) && !DEPENDED_ON.equals(e.getSQLState())) {
                throw e;
            }
            outcome = Outcome.BLOCKED;
        }
        if (outcome != Outcome.DONE) {
            connection.rollback(before);
        }
        connection.releaseSavepoint(before);
        return outcome;
    }
}
