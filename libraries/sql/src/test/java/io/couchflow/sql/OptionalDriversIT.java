// SPDX-License-Identifier: Apache-2.0
package io.couchflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.couchflow.sql.mysql.Mysql;
import io.couchflow.sql.postgresql.Postgresql;
import io.couchflow.sql.sqlite.Sqlite;
import io.couchflow.tables.catalog.Catalog;
import io.couchflow.tables.catalog.MemoryCatalogLog;
import io.couchflow.tables.catalog.Route;
import io.couchflow.tables.catalog.Table;
import io.couchflow.tables.catalog.TableNames;
import io.couchflow.tables.flatten.Row;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.MySql;
import io.couchflow.testkit.Postgres;
import io.couchflow.testkit.TestSqlServer;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A program may have just the driver that it needs. */
class OptionalDriversIT {
    private static final Map<Dialect, String> ARTIFACTS = Map.of(
            Dialect.SQLITE, "org.xerial:sqlite-jdbc",
            Dialect.POSTGRESQL, "org.postgresql:postgresql",
            Dialect.MYSQL, "org.mariadb.jdbc:mariadb-java-client");

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void oneDriverServesItsDatabaseAndTheOthersAreNamed(Dialect present, @TempDir Path folder) throws Exception {
        Set<Dialect> absent = EnumSet.complementOf(EnumSet.of(present));
        List<URL> classPath = new ArrayList<>();
        for (String entry : Splitter.on(File.pathSeparator).split(System.getProperty("java.class.path"))) {
            String jar = String.valueOf(Path.of(entry).getFileName());
            if (absent.stream()
                    .noneMatch(other -> jar.startsWith(ARTIFACTS.get(other).replaceFirst(".*:", "")))) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            @SuppressWarnings("unchecked")
            var program = (BiFunction<String, String, Set<String>>)
                    loader.loadClass(Program.class.getName()).getConstructor().newInstance();

            assertThat(program.apply(present.name(), address(present, folder))).containsExactly("a");
            for (Dialect other : absent) {
                assertThatThrownBy(() -> program.apply(other.name(), "none://127.0.0.1:1/none"))
                        .hasMessageContaining("needs " + ARTIFACTS.get(other) + ".");
            }
        }
    }

    private static String address(Dialect dialect, Path folder) {
        if (dialect == Dialect.SQLITE) {
            return folder.resolve("copy.sqlite").toString();
        }
        TestSqlServer server = dialect == Dialect.MYSQL ? MySql.shared() : Postgres.shared();
        return server.withCredentials(server.createDatabase());
    }

    /** Writes a row to a database of some type at some address, and reads the ids back. */
    public static final class Program implements BiFunction<String, String, Set<String>> {
        @Override
        public Set<String> apply(String type, String address) {
            SqlDatabase database = switch (type) {
                case "POSTGRESQL" -> Postgresql.of(address, Map.of());
                case "MYSQL" -> Mysql.of(address, Map.of());
                default -> new Sqlite(Path.of(address));
            };
            Table shop = new Catalog(new MemoryCatalogLog(), TableNames.LOCAL).table(Route.of("shop", null));
            RowEdits edits = new RowEdits(List.of(), List.of(new Row(shop, "a", "1-a", List.of())));
            try (SqlSession session = new SqlSession(database)) {
                session.alter("shop", List.of(database.createTable("shop", "", List.of())));
                session.write(() -> database.write(session, Map.of(shop, edits)));
                return session.values("SELECT id FROM shop");
            }
        }
    }
}
