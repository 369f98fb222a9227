// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.copy.Couchflow;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import io.couchflow.testkit.PgBouncer;
import io.couchflow.testkit.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL behind a real PgBouncer in transaction mode, where all clients share one session. */
class PoolerIT {
    private static final String STATE = "SELECT name, setting FROM pg_settings WHERE source = 'session'"
            + " AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'transaction_isolation')"
            + " UNION ALL SELECT 'lock', mode FROM pg_locks WHERE locktype = 'advisory'"
            + " UNION ALL SELECT name, statement FROM pg_prepared_statements";

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @BeforeAll
    static void needsPgBouncer() {
        assumeTrue(PgBouncer.isExpected(), PgBouncer.MISSING);
    }

    @Test
    void aSecondRunIsRefusedAndNothingIsLeftInTheSession() throws Exception {
        Warehouse direct = Warehouse.of(Dialect.POSTGRESQL, folder);
        database.put("{\"_id\":\"a\",\"tags\":[1]}");
        try (PgBouncer pooler = PgBouncer.start(Postgres.shared())) {
            Warehouse target = direct.at(pooler.inFrontOf(direct.output()) + "?pgbouncer=true&connection_limit=1");
            try (Launched first = Launched.start(folder, database, target.output())) {
                first.awaitLine("Following live changes");
                target.once(database, "--reset").failedWith(ExitCode.REFUSED, "Another run is copying");
                database.put("{\"_id\":\"b\",\"more\":true}");
                await().atMost(Launched.PATIENCE)
                        .untilAsserted(() ->
                                assertThat(target.differences(database, null)).isEmpty());
                try (Connection other =
                        Postgres.shared().connect(pooler.inFrontOf(direct.jdbcUrl()) + "?prepareThreshold=0")) {
                    assertThat(Run.rows(other, STATE)).isEmpty();
                }
            }
            try (Launched next = Launched.start(folder, database, target.output(), "--once")) {
                assertThat(next.process().waitFor()).as(next.log()).isZero();
            }
            assertThat(target.rows(database, "SELECT source FROM couchflow_checkpoints"))
                    .containsExactly(database.name());
        }
    }

    @Test
    void everyCommandFindsItsSchemaThoughTheSessionIsWipedAfterEachTransaction() throws Exception {
        Warehouse direct = Warehouse.of(Dialect.POSTGRESQL, folder);
        direct.rows(database, "CREATE SCHEMA copy");
        database.put("{\"_id\":\"a\",\"tags\":[1]}");
        try (PgBouncer pooler = PgBouncer.start(Postgres.shared(), "server_reset_query_always = 1")) {
            String address = pooler.inFrontOf(direct.output());
            direct.at(address + "?currentSchema=copy").once(database).succeeded();
            Warehouse target = direct.at(address + "?options=-c%20search_path%3Dcopy%20--work-mem=7MB");

            direct.rows(database, "UPDATE copy.{t} SET id = 'stray'");
            assertThat(target.verify(database, "--repair").exitCode()).isZero();
            target.verify(database).succeeded();
            assertThat(Run.of("schema", "--output", address + "?schema=copy").out())
                    .contains("tags");
            direct.rows(database, "CREATE SCHEMA sink");
            List<String> ddl = new ArrayList<>(List.of("ddl", "--apply"));
            ddl.addAll(Run.arguments(database, address + "?search_path=sink", Stream.of()));
            assertThat(Run.of(ddl.toArray(String[]::new)).out()).contains("CREATE TABLE");
            try (Couchflow copy = Couchflow.fromCouchDb(CouchDb.shared().urlWithCredentials(), database.name())
                    .output(target.output())
                    .reset()
                    .start()) {
                copy.awaitCaughtUp(Launched.PATIENCE);
                assertThat(copy.query(
                                "SELECT id, current_setting('work_mem') AS m FROM " + database.name() + "_x_tags"))
                        .isEqualTo(List.of(Map.of("id", "a", "m", "7MB")));
            }
            assertThat(direct.rows(
                            database, "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"))
                    .isEmpty();
        }
    }
}
