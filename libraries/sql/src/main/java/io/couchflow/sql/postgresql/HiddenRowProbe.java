// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.postgresql;

import static java.util.stream.Collectors.joining;

import io.couchflow.sql.SqlDatabase;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.Upsert;
import io.couchflow.tables.catalog.Table;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Set;

/** Looks for rows that a policy hides, by an insert that it rolls back. The primary key knows every row. */
record HiddenRowProbe(SqlSession session, Table table) {
    /** Tries rows of NULLs. A policy or constraint may refuse those, so it then tries an existing row's values. */
    boolean provesAbsent(Set<String> ids) {
        return insertsAll(ids, 0) || insertsAll(ids, 1);
    }

    private boolean insertsAll(Set<String> ids, int models) {
        SqlDatabase database = session.database();
        String name = database.quote(table.name());
        String values = table.columns().stream()
                .map(column -> ", model." + database.quote(column.name()))
                .collect(joining());
        // To name the key in ON CONFLICT would hold the new rows to the policies for SELECT too.
        String sql = "INSERT INTO " + name + " " + Upsert.columnList(database, table) + " SELECT probe.id, ''" + values
                + " FROM unnest(?::text[]) probe (id) LEFT JOIN (SELECT * FROM " + name + " LIMIT " + models
                + ") model ON true ON CONFLICT DO NOTHING";
        return session.write(connection -> {
            Savepoint before = connection.setSavepoint();
            int inserted = 0;
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setObject(1, ids.toArray(String[]::new));
                inserted = statement.executeUpdate();
            } catch (SQLException e) {
                // Unless a policy, a constraint or a trigger has refused the row.
                if (database.classify(e) != SqlDatabase.ErrorKind.DENIED
                        && !String.valueOf(e.getSQLState()).matches("(22|23|P0)...")) {
                    throw e;
                }
            }
            connection.rollback(before);
            connection.releaseSavepoint(before);
            return inserted == ids.size();
        });
    }
}
