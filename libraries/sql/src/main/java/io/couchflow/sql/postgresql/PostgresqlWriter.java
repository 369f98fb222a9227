// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import io.couchflow.errors.TargetException;
import io.couchflow.errors.TargetException.Reason;
import io.couchflow.json.Json;
import io.couchflow.sql.RowEdits;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.Upsert;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.flatten.Row;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes a page's edits in PostgreSQL. Row-level security fails a write that its policies forbid, but it lets a DELETE
 * pass over a row in silence, so that must be checked.
 */
record PostgresqlWriter(SqlSession session, Map<Table, RowEdits> edits) {
    void write() {
        if (edits.isEmpty()) {
            return;
        }
        Set<String> secured = session.values(
                "SELECT name FROM unnest(?::text[]) name WHERE row_security_active(quote_ident(name))",
                array(edits.keySet().stream().map(Table::name).toList()));
        edits.forEach((table, edit) -> {
            if (secured.contains(table.name()) && !edit.deletes().isEmpty()) {
                requireNoneHidden(table, edit.deletes());
            }
        });
        edits.forEach((table, edit) -> {
            boolean isSecured = secured.contains(table.name());
            if (!edit.deletes().isEmpty()) {
                // Planning a list of parameters would take longer than looking for them.
                session.update("DELETE FROM " + name(table) + " WHERE id = ANY (?)", array(edit.deletes()));
                if (isSecured && !present(table, edit.deletes()).isEmpty()) {
                    throw mayKeepRow(table.name());
                }
            }
            if (!edit.puts().isEmpty()) {
                put(table, edit.puts(), isSecured);
            }
        });
    }

    private void put(Table table, List<Row> rows, boolean secured) {
        Set<String> present = present(table, rows.stream().map(Row::id).toList());
        Map<Boolean, List<Row>> byPresence = rows.stream().collect(partitioningBy(row -> present.contains(row.id())));
        List<Row> fresh = byPresence.getOrDefault(false, List.of());
        Upsert upsert = new Upsert(session, table);
        if (secured) {
            upsert.insert(fresh);
        } else if (!fresh.isEmpty()) {
            session.write(connection -> new PostgresqlCopy(session.database(), table).insert(connection, fresh));
        }
        upsert.write(byPresence.getOrDefault(true, List.of()));
    }

    void requireNoneLeft(String table, String where, Object[] values) {
        if (session.exists("SELECT 1 WHERE row_security_active(quote_ident(?))", table)
                && (!seesEveryRow(table)
                        || session.exists("SELECT 1 FROM " + session.database().quote(table) + where, values))) {
            throw mayKeepRow(table);
        }
    }

    /** A document has one row, so one that is seen in any table is hidden in none. */
    private void requireNoneHidden(Table table, List<String> ids) {
        if (!seesEveryRow(table.name())) {
            Set<String> unseen = new HashSet<>(ids);
            edits.keySet().forEach(other -> unseen.removeAll(present(other, ids)));
            if (!unseen.isEmpty() && !new HiddenRowProbe(session, table).provesAbsent(unseen)) {
                throw mayKeepRow(table.name());
            }
        }
    }

    /** Evaluates this role's policies for SELECT. One that reads a column counts as false, as it may be for some row. */
    private boolean seesEveryRow(String table) {
        Map<Boolean, List<List<String>>> byPermissive = session
                .query(
                        "SELECT polpermissive::text, CASE WHEN EXISTS (SELECT FROM pg_depend"
                                + " WHERE classid = 'pg_policy'::regclass AND objid = p.oid AND refobjid = polrelid"
                                + " AND refobjsubid > 0) AND pg_get_expr(polqual, polrelid) <> 'true'"
                                + " THEN 'false' ELSE pg_get_expr(polqual, polrelid) END"
                                + " FROM pg_policy p WHERE polrelid = to_regclass(quote_ident(?))"
                                + " AND polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (SELECT FROM"
                                + " unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'USAGE') END)",
                        table)
                .stream()
                .collect(partitioningBy(policy -> policy.get(0).equals("true")));
        String sql = "SELECT 1 WHERE (false" + conditions(byPermissive.getOrDefault(true, List.of()), " OR ") + ")"
                + conditions(byPermissive.getOrDefault(false, List.of()), " AND ");
        return session.read(connection -> {
            // A prepared statement would take an operator such as jsonb's ? for a parameter.
            try (Statement statement = connection.createStatement();
                    ResultSet result = statement.executeQuery(sql)) {
                return result.next();
            }
        });
    }

    private static String conditions(List<List<String>> policies, String operator) {
        return policies.stream()
                .map(policy -> operator + "(" + policy.get(1) + ")")
                .collect(joining());
    }

    private Set<String> present(Table table, List<String> ids) {
        return session.values("SELECT id FROM " + name(table) + " WHERE id = ANY (?)", array(ids));
    }

    private TargetException mayKeepRow(String table) {
        return session.database()
                .failure(
                        Reason.TARGET,
                        "row-level security on " + Json.quote(table) + " may keep a row that must be deleted."
                                + " Give this role a policy there with USING (true), or BYPASSRLS");
    }

    private String name(Table table) {
        return session.database().quote(table.name());
    }

    static Object array(Collection<String> texts) {
        return texts.toArray(String[]::new);
    }
}
