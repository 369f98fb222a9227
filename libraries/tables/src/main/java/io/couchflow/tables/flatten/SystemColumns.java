// SPDX-License-Identifier: Apache-2.0
package io.couchflow.tables.flatten;

import io.couchflow.errors.InputException;
import io.couchflow.json.Json;
import io.couchflow.settings.Spelling;
import io.couchflow.tables.TableSettings;
import io.couchflow.tables.catalog.CatalogException;
import io.couchflow.tables.catalog.Column;
import io.couchflow.tables.catalog.Column.Role;
import io.couchflow.tables.catalog.Identifiers;
import io.couchflow.tables.catalog.Table;
import java.util.Map;
import java.util.TreeMap;

/**
 * The columns that settings give to every table.
 *
 * @param names each one's name
 */
public record SystemColumns(Map<Role, String> names) {
    public static final SystemColumns NONE = new SystemColumns(Map.of());

    /** {@code raw} names the column for the whole document, or is empty. */
    public static SystemColumns of(boolean syncedAt, boolean keepsDeleted, String raw, boolean shared) {
        Map<Role, String> names = new TreeMap<>();
        if (shared) {
            names.put(Role.DATABASE, Role.DATABASE.columnName);
        }
        if (syncedAt) {
            names.put(Role.SYNCED_AT, Role.SYNCED_AT.columnName);
        }
        if (keepsDeleted) {
            names.put(Role.DELETED, Role.DELETED.columnName);
        }
        if (!raw.isEmpty()) {
            names.put(Role.RAW, parseName(raw));
        }
        return new SystemColumns(names);
    }

    /** As SQL does, it takes capitals for small letters. */
    public static String parseName(String text) {
        String name = ColumnDraft.plain(text);
        if (!name.equalsIgnoreCase(text)
                || name.equals(Role.DATABASE.columnName)
                || !Identifiers.shorten(name, Identifiers.MAX_BYTES).equals(name)) {
            throw new InputException(Json.quote(text) + " cannot name this column. Use up to " + Identifiers.MAX_BYTES
                    + " letters, digits and underscores, and no name that Couchflow or a database reserves.");
        }
        return name;
    }

    public boolean has(Role role) {
        return names.containsKey(role);
    }

    /** Those that a table has yet to claim. Queries rely on their names, so they never take another. */
    Map<Role, String> missingFrom(Table table) {
        Map<Role, String> missing = Map.of();
        for (Map.Entry<Role, String> wanted : names.entrySet()) {
            Column column = table.column(wanted.getKey());
            if (column == null) {
                requireFree(table, wanted.getValue());
                missing = new TreeMap<>(missing);
                missing.put(wanted.getKey(), wanted.getValue());
            } else if (column.role() == Role.RAW && !column.name().equals(wanted.getValue())) {
                throw new CatalogException("The table " + Json.quote(table.name()) + " has its documents in the column "
                        + Json.quote(column.name()) + ". Give that name in " + TableSettings.RAW_COLUMN + ".");
            }
        }
        return missing;
    }

    private static void requireFree(Table table, String name) {
        if (table.columns().stream()
                .anyMatch(other -> Spelling.fold(other.name()).equals(Spelling.fold(name)))) {
            throw new CatalogException("The table " + Json.quote(table.name()) + " has a column " + Json.quote(name)
                    + " for a field. Give the field another name in " + TableSettings.COLUMNS + " and reload, or"
                    + " choose another " + TableSettings.RAW_COLUMN + ".");
        }
    }
}
