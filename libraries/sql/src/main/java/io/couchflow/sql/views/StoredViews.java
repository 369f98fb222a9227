// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.views;

import static java.util.Objects.requireNonNullElse;

import io.couchflow.sql.Dialect;
import io.couchflow.sql.Transactions;
import io.couchflow.tables.catalog.Column;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The views of the connection's current schema. */
record StoredViews(Transactions transactions, Dialect dialect) {
    /** How a change to a view ended. */
    enum Outcome {
        DONE,
        /** In PostgreSQL, the view must be dropped and a user's view depends on it. */
        BLOCKED,
        DENIED
    }

    private static final String POSTGRESQL_RELATIONS =
            " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = current_schema()";
    private static final String SQLITE_COLUMNS = "SELECT name FROM pragma_table_info(?) ORDER BY cid";
    private static final String COLUMNS_CHANGED = "42P16";
    private static final String DEPENDED_ON = "2BP01";

    /** Couchflow's own, by name. */
    Map<String, ViewStamp> stamps() {
        Map<String, ViewStamp> stamps = new HashMap<>();
        for (List<String> row : query(viewTexts())) {
            ViewStamp.in(row.get(0), row.get(1)).ifPresent(stamp -> stamps.put(row.get(0), stamp));
        }
        return stamps;
    }

    /** Whether a table, or a view that Couchflow did not make, has this name. */
    boolean isForeign(String name) {
        String occupant = switch (dialect) {
            case SQLITE -> "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type <> 'trigger'";
            case POSTGRESQL -> "SELECT pg_get_viewdef(c.oid)" + POSTGRESQL_RELATIONS + " WHERE relname = ?";
            case MYSQL ->
                "SELECT (SELECT view_definition FROM information_schema.views v WHERE v.table_schema ="
                        + " t.table_schema AND v.table_name = t.table_name) FROM information_schema.tables t"
                        + " WHERE table_schema = database() AND table_name = ?";
        };
        return query(occupant, name).stream()
                .anyMatch(row -> ViewStamp.in(name, row.get(0)).isEmpty());
    }

    /** Whether this is a view that MySQL shows no definition of, as to a role without SHOW VIEW, with these columns. */
    boolean isHiddenAndLike(SqlView view) {
        String hidden = "SELECT 1 FROM information_schema.views WHERE table_schema = database()"
                + " AND table_name = ? AND view_definition = ''";
        return dialect == Dialect.MYSQL
                && !query(hidden, view.name()).isEmpty()
                && Set.copyOf(columns(view.name())).equals(view.columns().keySet());
    }

    /** The columns of a table or view, in their order; none if it is missing. */
    List<String> columns(String name) {
        String columns = switch (dialect) {
            case SQLITE -> SQLITE_COLUMNS;
            case POSTGRESQL ->
                "SELECT attname" + POSTGRESQL_RELATIONS + " JOIN pg_attribute ON attrelid = c.oid"
                        + " WHERE relname = ? AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
            case MYSQL ->
                "SELECT column_name FROM information_schema.columns"
                        + " WHERE table_schema = database() AND table_name = ? ORDER BY ordinal_position";
        };
        return query(columns, name).stream().map(row -> row.get(0)).toList();
    }

    /** Whether a table's id is bytes, as a stock sink makes it in MySQL. */
    boolean hasBinaryKey(String table) {
        String binary = "SELECT 1 FROM information_schema.columns WHERE table_schema = database()"
                + " AND table_name = ? AND column_name = ? AND data_type = 'varbinary'";
        return dialect == Dialect.MYSQL && !query(binary, table, Column.ID).isEmpty();
    }

    /** Creates or replaces a view. */
    Outcome put(SqlView view, boolean exists) {
        return transactions.alter(connection -> {
            // PostgreSQL's REPLACE clears them, though they decide whose rights and policies apply.
            List<List<String>> options = exists && dialect == Dialect.POSTGRESQL
                    ? query(
                            "SELECT array_to_string(reloptions, ', ')" + POSTGRESQL_RELATIONS
                                    + " WHERE relname = ? AND reloptions IS NOT NULL",
                            view.name())
                    : List.of();
            Outcome outcome = replace(connection, view, exists);
            return outcome == Outcome.DONE && !options.isEmpty()
                    ? attempt(connection, setOptions(view.name(), options.get(0).get(0)))
                    : outcome;
        });
    }

    private Outcome replace(Connection connection, SqlView view, boolean exists) throws SQLException {
        if (!exists) {
            return attempt(connection, view.create(dialect, List.of()));
        }
        if (dialect != Dialect.SQLITE) {
            Outcome inPlace = attempt(connection, view.create(dialect, columns(view.name())));
            if (inPlace != Outcome.BLOCKED) {
                return inPlace;
            }
        }
        List<String> order = dialect == Dialect.SQLITE ? sqliteColumns(connection, view.name()) : List.of();
        Outcome dropped = attempt(connection, SqlView.drop(dialect, view.name()));
        if (dropped == Outcome.DONE) {
            execute(connection, view.create(dialect, order));
        }
        return dropped;
    }

    /** SQLite and MySQL bind views by name, so there no user's view stands in the way. */
    Outcome drop(String name) {
        return transactions.alter(connection -> attempt(connection, SqlView.drop(dialect, name)));
    }

    /**
     * A PostgreSQL view reads with its owner's rights, which would show readers the rows that a table's policies hide
     * from them. A view that has the option already, either way, is left as it is.
     */
    void applyRowSecurity(Set<String> views) {
        if (dialect != Dialect.POSTGRESQL || views.isEmpty()) {
            return;
        }
        String bypassing = "SELECT DISTINCT c.relname" + POSTGRESQL_RELATIONS
                + " JOIN pg_rewrite r ON r.ev_class = c.oid"
                + " JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid"
                + " JOIN pg_class t ON t.oid = d.refobjid AND t.relrowsecurity"
                + " WHERE pg_has_role(c.relowner, 'USAGE') AND current_setting('server_version_num')::int >= 150000"
                + " AND coalesce(c.reloptions::text, '') NOT LIKE '%security_invoker%'";
        for (List<String> row : query(bypassing)) {
            if (views.contains(row.get(0))) {
                Outcome unused = transactions.alter(
                        connection -> attempt(connection, setOptions(row.get(0), "security_invoker = true")));
            }
        }
    }

    private String setOptions(String view, String options) {
        return "ALTER VIEW " + dialect.quote(view) + " SET (" + options + ")";
    }

    /** The names of the views that are built on this one, in PostgreSQL. */
    List<String> dependents(String name) {
        return query(
                        "SELECT DISTINCT r.ev_class::regclass::text" + POSTGRESQL_RELATIONS
                                + " JOIN pg_depend d ON d.refobjid = c.oid JOIN pg_rewrite r ON r.oid = d.objid"
                                + " WHERE relname = ? AND r.ev_class <> c.oid ORDER BY 1",
                        name)
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    private List<String> sqliteColumns(Connection connection, String view) {
        try {
            return query(connection, SQLITE_COLUMNS, view).stream()
                    .map(row -> row.get(0))
                    .toList();
        } catch (SQLException readsADroppedTable) {
            return List.of();
        }
    }

    private String viewTexts() {
        return switch (dialect) {
            case SQLITE -> "SELECT name, sql FROM sqlite_master WHERE type = 'view'";
            case POSTGRESQL -> "SELECT viewname, definition FROM pg_views WHERE schemaname = current_schema()";
            case MYSQL ->
                "SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = database()";
        };
    }

    /** Leaves the caller's transaction usable if PostgreSQL refuses because of the view's columns, dependents or owner. */
    private Outcome attempt(Connection connection, String sql) throws SQLException {
        Savepoint before =
                dialect == Dialect.POSTGRESQL && !connection.getAutoCommit() ? connection.setSavepoint() : null;
        Outcome outcome = Outcome.DONE;
        try {
            execute(connection, sql);
        } catch (SQLException e) {
            boolean blocked = COLUMNS_CHANGED.equals(e.getSQLState()) || DEPENDED_ON.equals(e.getSQLState());
            if (!blocked && !dialect.isDenied(e)) {
                throw e;
            }
            if (before != null) {
                connection.rollback(before);
            }
            outcome = blocked ? Outcome.BLOCKED : Outcome.DENIED;
        }
        if (before != null) {
            connection.releaseSavepoint(before);
        }
        return outcome;
    }

    private void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            if (dialect != Dialect.SQLITE) {
                statement.setEscapeProcessing(false);
            }
            statement.execute(sql);
        }
    }

    private List<List<String>> query(String sql, String... arguments) {
        return transactions.read(connection -> query(connection, sql, arguments));
    }

    private static List<List<String>> query(Connection connection, String sql, String... arguments)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setString(i + 1, arguments[i]);
            }
            List<List<String>> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(requireNonNullElse(result.getString(i), ""));
                    }
                    rows.add(row);
                }
            }
            return rows;
        }
    }
}
