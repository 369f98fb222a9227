// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import com.google.common.collect.Lists;
import io.couchflow.tables.catalog.CatalogEntry.ColumnChange;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Changes the columns of tables in place, and knows what users have tied to them. */
public abstract class StoredTables {
    protected final SqlSession session;
    protected final SqlDatabase database;
    private final String dependentsQuery;

    /** @param dependentsQuery gives the fields of each {@link Dependent} of the table or view that its one parameter names */
    protected StoredTables(SqlSession session, String dependentsQuery) {
        this.session = session;
        this.database = session.database();
        this.dependentsQuery = dependentsQuery;
    }

    /** All but the primary key. */
    public List<Dependent> dependents(String name) {
        return session.query(dependentsQuery, name).stream()
                .map(row -> new Dependent(row.get(0), row.get(1), row.get(2)))
                .toList();
    }

    /** Whether a view holds on to what it reads, which then cannot be dropped or retyped. Otherwise it finds that by name. */
    public boolean bindsViews() {
        return false;
    }

    /** Whether something that uses a column would fail, or break, if that were renamed or retyped. */
    public abstract boolean blocks(Dependent dependent, ColumnChange change);

    /** The database's own objection to a retype, where it can be had without touching the table. */
    public Optional<String> objection(String table, ColumnChange change) {
        return Optional.empty();
    }

    /**
     * Makes those of the changes that the table lacks. A retyped column is left NULL: no cast in SQL gives what a
     * declaration does. Call it in a change of schema, and again if that did not end.
     */
    public void change(String table, List<ColumnChange> changes) {
        Set<String> present = session.columnsOf(table);
        List<String> dropped = changes.stream()
                .filter(change -> change.drops() && present.remove(change.column()))
                .map(change -> " DROP COLUMN " + database.quote(change.column()))
                .toList();
        Lists.partition(dropped, database.syntax().addsColumnsTogether() ? Integer.MAX_VALUE : 1)
                .forEach(some -> session.update(alter(table) + String.join(",", some)));
        for (ColumnChange change : changes) {
            String name = change.newName();
            if (name != null && !present.contains(name) && present.remove(change.column())) {
                session.update(alter(table) + " RENAME COLUMN " + database.quote(change.column()) + " TO "
                        + database.quote(name));
                present.add(name);
            }
            if (name != null && present.contains(name) && change.retypes()) {
                retype(table, name, database.type(change.newKind()));
            }
        }
    }

    /** Gives a column another type, and no values. */
    protected abstract void retype(String table, String column, String type);

    protected void empty(String table, String column) {
        String name = database.quote(column);
        session.update("UPDATE " + database.quote(table) + " SET " + name + " = NULL WHERE " + name + " IS NOT NULL");
    }

    protected String alter(String table) {
        return "ALTER TABLE " + database.quote(table);
    }
}
