// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import io.couchflow.tables.CatalogLog;
import java.util.ArrayList;
import java.util.List;

/** The catalog as a table beside the rows, so that one transaction holds both. */
final class SqliteCatalogLog implements CatalogLog {
    private final SqliteFile file;
    private long position;

    SqliteCatalogLog(SqliteFile file) {
        this.file = file;
        file.update("CREATE TABLE IF NOT EXISTS couchflow_catalog"
                + " (position INTEGER PRIMARY KEY AUTOINCREMENT, entry TEXT NOT NULL)");
    }

    @Override
    public void append(List<String> entries) {
        entries.forEach(entry -> file.update("INSERT INTO couchflow_catalog (entry) VALUES (?)", entry));
    }

    @Override
    public List<String> readNew() {
        List<String> entries = new ArrayList<>();
        for (List<String> row : file.query(
                "SELECT position, entry FROM couchflow_catalog WHERE position > ? ORDER BY position", position)) {
            position = Long.parseLong(row.get(0));
            entries.add(row.get(1));
        }
        return entries;
    }

    /** Drops a database's tables, with their entries. */
    void drop(String database) {
        String tables = "SELECT entry ->> 'table' FROM couchflow_catalog WHERE entry ->> 'source' = ?";
        file.query(tables, database)
                .forEach(row -> file.update("DROP TABLE IF EXISTS " + SqliteFile.quote(row.get(0))));
        file.update("DELETE FROM couchflow_catalog WHERE entry ->> 'table' IN (" + tables + ")", database);
    }
}
