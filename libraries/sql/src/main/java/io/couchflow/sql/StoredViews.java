// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The views in the connection's current schema. */
public abstract class StoredViews {
    /** How a change to a view ended. */
    public enum Outcome {
        DONE,
        /** The view must be dropped, and a user's view depends on it. */
        BLOCKED,
        DENIED
    }

    protected final SqlSession session;
    private final String viewsQuery;
    private final String definitionQuery;
    protected final String columnsQuery;

    /**
     * Takes the queries of the database's dictionary. The last two have a name as their parameter.
     *
     * @param viewsQuery gives each view's name and definition
     * @param definitionQuery gives a row if a table or view has the name, with the definition if it is a view
     * @param columnsQuery gives the names of a table's or view's columns, in their order
     */
    protected StoredViews(SqlSession session, String viewsQuery, String definitionQuery, String columnsQuery) {
        this.session = session;
        this.viewsQuery = viewsQuery;
        this.definitionQuery = definitionQuery;
        this.columnsQuery = columnsQuery;
    }

    /** The stamps of Couchflow's own views, by name. */
    public Map<String, ViewStamp> stamps() {
        Map<String, ViewStamp> stamps = new HashMap<>();
        for (List<String> row : session.query(viewsQuery)) {
            ViewStamp.in(row.get(0), row.get(1)).ifPresent(stamp -> stamps.put(row.get(0), stamp));
        }
        return stamps;
    }

    /** Whether a table, or a view that Couchflow did not make, has this name. */
    public boolean isForeign(String name) {
        return session.values(definitionQuery, name).stream()
                .anyMatch(definition -> ViewStamp.in(name, definition).isEmpty());
    }

    /** What to tell the user of a view whose name {@link #isForeign}, if anything. */
    public Optional<String> nameConflict(SqlView view) {
        return Optional.of("is not made: a table or view that is not Couchflow's has its name. Rename that.");
    }

    /** The columns of a table or view, in their order; none if it is missing. */
    public Set<String> columns(String name) {
        return session.values(columnsQuery, name);
    }

    /** Those of a table's columns that have the database's JSON type. */
    public Set<String> nativeJson(String table, List<String> columns) {
        return session.nativeJson(table, columns);
    }

    /** Whether a table's id is bytes, as a stock sink may make it. */
    public boolean hasBinaryKey(String table) {
        return false;
    }

    /** Creates or replaces a view. The columns that it had keep their places. */
    public abstract Outcome put(SqlView view, boolean exists);

    public Outcome drop(String name) {
        return session.alter(connection -> attempt(connection, SqlView.drop(session.database(), name)));
    }

    /** The statements that give a view back its grants and options, once it has been dropped and made again. */
    public List<String> privileges(String name) {
        return List.of();
    }

    /** The names of the views that have {@link Outcome#BLOCKED} a change to this one. */
    public Set<String> dependents(String name) {
        return Set.of();
    }

    /** Where tables can have row-level security, makes these views obey it. */
    public void applyRowSecurity(Set<String> views) {}

    /** The transaction stays usable after any outcome. */
    protected Outcome attempt(Connection connection, String sql) throws SQLException {
        try {
            SqlSession.execute(connection, sql);
            return Outcome.DONE;
        } catch (SQLException e) {
            if (session.database().classify(e) != SqlDatabase.ErrorKind.DENIED) {
                throw e;
            }
            return Outcome.DENIED;
        }
    }
}
