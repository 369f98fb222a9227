// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.copy.Couchflow;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Few rights, timeouts and other clients, in both servers. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class ManagedServersIT {
    private final Database database = CouchDb.shared().createDatabase();

    @Parameter
    Dialect dialect;

    private Warehouse target;

    @BeforeEach
    void makeACopy(@TempDir Path folder) {
        target = Warehouse.of(dialect, folder);
        database.put("{\"_id\":\"a\",\"n\":1,\"tags\":[1]}", "{\"_id\":\"b\",\"n\":2}");
        target.once(database).succeeded();
    }

    private List<String> rows(String sql) throws SQLException {
        return target.rows(database, sql);
    }

    private String either(String postgresql, String mysql) {
        return dialect == Dialect.MYSQL ? mysql : postgresql;
    }

    @Test
    void aRoleThatMayOnlyWriteRowsKeepsTheCopyAndNamesWhatTheOwnerMustRun() throws SQLException {
        String user = Warehouse.server(dialect).createUser();
        rows("GRANT SELECT, INSERT, UPDATE, DELETE ON " + either("ALL TABLES IN SCHEMA public", "*") + " TO " + user);
        rows(either("REVOKE TEMP ON DATABASE " + target.name() + " FROM PUBLIC", "DO 0"));
        Warehouse limited = target.as(user);

        database.put("{\"_id\":\"a\",\"n\":3}", "{\"_id\":\"b\",\"_deleted\":true}", "{\"_id\":\"c\",\"n\":4}");
        limited.once(database).succeeded();
        limited.once(database, "--reset").failedWith(either("the role lacks the right", "Give the role that right"));
        assertThat(limited.once(database).err()).contains("after 0 changes");

        database.put("{\"_id\":\"d\",\"more\":[1]}");
        Run stopped = limited.once(database);
        stopped.failedWith(ExitCode.TARGET, "have the owner run: ALTER TABLE");
        rows(stopped.err().strip().replaceAll(".*owner run: |\\.$", ""));
        assertThat(limited.once(database).err())
                .contains("_x_more\" cannot be made or changed, because the role lacks");
        assertThat(target.differences(database, null)).isEmpty();
        limited.verify(database).succeeded();
    }

    @Test
    void aConnectionThatEndsWhileIdleIsReplacedWithoutAWord() throws Exception {
        List<String> warnings = new CopyOnWriteArrayList<>();
        try (Couchflow copy = Couchflow.fromCouchDb(CouchDb.shared().urlWithCredentials(), database.name())
                .output(target.output())
                .onWarning(warnings::add)
                .start()) {
            copy.awaitCaughtUp(Launched.PATIENCE);
            for (String id : rows(either(
                    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
                    "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND user <> 'root'"))) {
                rows(either("SELECT pg_terminate_backend(" + id + ", 10000)", "KILL " + id));
            }
            database.put("{\"_id\":\"c\",\"n\":5}");
            await().atMost(Launched.PATIENCE)
                    .untilAsserted(
                            () -> assertThat(target.differences(database, null)).isEmpty());
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void theServersLimitsOnAStatementCutNothingShort() throws SQLException {
        database.put("{\"_id\":\"c\",\"n\":5}");
        if (dialect == Dialect.POSTGRESQL) {
            rows(
                    "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.3); RETURN NEW; END'");
            rows("CREATE TRIGGER slow BEFORE INSERT ON {t} FOR EACH ROW EXECUTE FUNCTION slow()");
            String user = Warehouse.server(dialect).createUser();
            rows("GRANT ALL ON ALL TABLES IN SCHEMA public TO " + user);
            for (String limit : List.of("statement", "idle_in_transaction_session", "idle_session")) {
                rows("ALTER ROLE " + user + " SET " + limit + "_timeout = 250");
            }
            target.as(user).once(database).succeeded();
        } else {
            rows("SET GLOBAL sql_select_limit = 1, GLOBAL max_execution_time = 1");
            try {
                target.once(database).succeeded();
                target.verify(database).succeeded();
            } finally {
                rows("SET GLOBAL sql_select_limit = DEFAULT, GLOBAL max_execution_time = DEFAULT");
            }
        }
        assertThat(target.differences(database, null)).isEmpty();
    }

    @Test
    void aNewColumnWaitsForALongTransactionWithoutHoldingUpReaders() throws Exception {
        database.put("{\"_id\":\"c\",\"more\":1}");
        readWhileItWaits("{t}");
    }

    @Test
    void soDoesAViewThatChanges() throws Exception {
        database.put("{\"_id\":\"c\",\"tags\":[{\"x\":1}]}");
        readWhileItWaits("{t}_x_tags");
    }

    @Test
    void soDoesAReset() throws Exception {
        readWhileItWaits("{t}", "--reset");
        assertThat(rows("SELECT id FROM {t}_x_tags")).containsExactly("a");
    }

    /** The reader has the server fail it if it must wait for three seconds. */
    private void readWhileItWaits(String relation, String... options) throws Exception {
        String read = "SELECT count(*) FROM " + relation.replace("{t}", database.name());
        String waiting = either(
                "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'",
                "SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock'");
        CompletableFuture<Run> run;
        try (Connection report = target.connect();
                Connection reader = target.connect()) {
            report.setAutoCommit(false);
            List<String> count = Run.rows(report, read);
            run = CompletableFuture.supplyAsync(() -> target.once(database, options), task -> new Thread(task).start());
            await().atMost(Launched.PATIENCE)
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> !Run.rows(reader, waiting).isEmpty());
            Run.rows(reader, either("SET lock_timeout = '3s'", "SET lock_wait_timeout = 3"));
            assertThat(Run.rows(reader, read)).isEqualTo(count);
            assertThat(run).isNotDone();
        }
        run.get().succeeded();
        assertThat(target.differences(database, null)).isEmpty();
    }
}
