// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import io.couchflow.errors.TargetException;
import io.couchflow.json.Json;
import io.couchflow.sql.Dependent;
import io.couchflow.sql.SqlSession;
import io.couchflow.sql.StoredTables;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQLite has no statement that retypes a column, so this edits the table's definition, as its manual allows. */
final class SqliteTables extends StoredTables {
    SqliteTables(SqlSession session) {
        super(
                session,
                "SELECT type, name, sql FROM sqlite_master WHERE type = 'view'"
                        + " OR (type <> 'table' AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL) ORDER BY 1, 2");
    }

    @Override
    public List<Dependent> dependents(String name) {
        return super.dependents(name).stream()
                .filter(dependent -> dependent.uses(name) && !dependent.name().equals(name))
                .toList();
    }

    /** A rename is carried into the views, triggers and indexes. */
    @Override
    public boolean blocks(Dependent dependent, ColumnChange change) {
        return false;
    }

    /** Unless the schema is writable, any view that does not compile fails an ALTER TABLE. */
    @Override
    public void change(String table, List<ColumnChange> changes) {
        session.update("PRAGMA writable_schema = ON");
        // The other databases drop Couchflow's index along with its column.
        changes.stream()
                .filter(ColumnChange::drops)
                .flatMap(drop -> session.indexesOn(table, drop.column()).stream())
                .forEach(index -> session.update("DROP INDEX " + database.quote(index)));
        super.change(table, changes);
        session.update("PRAGMA writable_schema = RESET");
    }

    @Override
    protected void retype(String table, String column, String type) {
        empty(table, column);
        String named = " WHERE type = 'table' AND name = ?";
        Matcher definition = Pattern.compile(
                        "([(,]\\s*[\"`]?" + Pattern.quote(column) + "[\"`]?\\s+)\\w+(\\s*\\([\\d,\\s]+\\))?")
                .matcher(session.query("SELECT sql FROM sqlite_master" + named, table)
                        .get(0)
                        .get(0));
        if (!definition.find()) {
            throw database.failure(
                    TargetException.Reason.TARGET,
                    "the definition of " + Json.quote(table) + " gives " + Json.quote(column) + " no type");
        }
        long version =
                Long.parseLong(session.query("PRAGMA schema_version").get(0).get(0));
        session.update("UPDATE sqlite_master SET sql = ?" + named, definition.replaceFirst("$1" + type), table);
        session.update("PRAGMA schema_version = " + (version + 1));
    }
}
