// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.sql.SqlSession;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteEraserTest {
    @Test
    void theLogIsEmptiedOnlyAfterARemoval(@TempDir Path folder) {
        Set<Table> shop = Set.of(new Catalog(new MemoryCatalogLog(), TableNames.LOCAL).table(Route.of("shop", null)));
        Path log = folder.resolve("copy.sqlite-wal");
        SqliteEraser eraser = new SqliteEraser();
        try (SqlSession session = new SqlSession(new Sqlite(folder.resolve("copy.sqlite")))) {
            // Large enough that no VACUUM falls due.
            session.update("CREATE TABLE shop AS SELECT zeroblob(8000000) AS id");
            eraser.erase(session, false);
            for (int round = 0; round < 2; round++) {
                eraser.watch(session, shop, () -> session.update("INSERT INTO shop VALUES ('a')"));
                eraser.erase(session, false);
                assertThat(log).isNotEmptyFile();

                eraser.watch(session, shop, () -> session.update("UPDATE shop SET id = 'b' WHERE id = 'a'"));
                eraser.erase(session, false);
                assertThat(log).isEmptyFile();
            }
        }
    }
}
