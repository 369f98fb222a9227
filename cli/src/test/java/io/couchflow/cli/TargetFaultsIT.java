// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.testkit.Churn;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Dialect;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever happens to a run or its target, the copy ends equal to the source. */
class TargetFaultsIT {
    private static final int KILLS = 20;
    private static final String[] SPLIT = {"--split", "type"};

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @EnumSource
    void twentyKills(Dialect dialect) throws Exception {
        Warehouse target = Warehouse.of(dialect, folder);
        killOverAndOver(target.output());
        assertThat(target.differences(database, "type")).isEmpty();
    }

    @Test
    void twentyKillsIntoElasticsearch() throws Exception {
        killOverAndOver(SearchCopy.SERVER.url());
        new SearchCopy(database).assertExact();
    }

    @SuppressWarnings("try")
    private void killOverAndOver(String output) throws Exception {
        Random random = new Random(1);
        try (Churn churn = new Churn(database, 1)) {
            for (int kill = 0; kill < KILLS; kill++) {
                try (Launched run =
                        Launched.start(folder, database, output, "--split", "type", "--set", "batch.size=30")) {
                    // One in four falls in the start, and the others among the writes.
                    boolean early = kill % 4 == 0;
                    if (!early) {
                        run.awaitLine("debug: wrote");
                    }
                    assertThat(run.process().waitFor(random.nextInt(early ? 800 : 200), TimeUnit.MILLISECONDS))
                            .as(run.log())
                            .isFalse();
                }
            }
        }
        // With the same temporary folder, it sees at once that the last run was killed.
        try (Launched last = Launched.start(folder, database, output, "--split", "type", "--once")) {
            assertThat(last.process().waitFor()).as(last.log()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    @SuppressWarnings("try")
    void aRestartOfTheTargetIsWaitedForAndDoesNotResetAgain(Dialect dialect) throws Exception {
        Warehouse target = Warehouse.of(dialect, folder);
        database.put("{\"_id\":\"first\"}");
        try (Launched run = Launched.start(folder, database, target.output(), "--split", "type", "--reset")) {
            run.awaitLine("Following live changes");
            target.rows(database, "ALTER TABLE {t} ADD COLUMN mine INTEGER");
            try (Churn churn = new Churn(database, 2)) {
                Warehouse.server(dialect)
                        .restart(() -> await().atMost(Launched.PATIENCE)
                                .until(() -> run.log().contains("Trying again")));
                run.awaitLine("takes changes again");
            }
            awaitExact(target);
            assertThat(target.rows(database, "SELECT mine FROM {t} WHERE id = 'first'"))
                    .containsExactly("null");
            assertThat(run.log()).doesNotContain(Warehouse.server(dialect).password());
        }
    }

    /** A trigger gives the server's own error for a full disk, in the middle of a page. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aFullServerIsWaitedFor(Dialect dialect) throws Exception {
        Warehouse target = Warehouse.of(dialect, folder);
        database.put("{\"_id\":\"a\",\"type\":\"user\"}", "{\"_id\":\"b\"}");
        try (Launched run = Launched.start(folder, database, target.output(), SPLIT)) {
            run.awaitLine("Following live changes");
            String trigger = "CREATE TRIGGER full_disk BEFORE INSERT ON {t} FOR EACH ROW ";
            if (dialect == Dialect.MYSQL) {
                target.rows(
                        database,
                        trigger + "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'no space'");
            } else {
                target.rows(
                        database,
                        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full USING MESSAGE = ''no space''; END'");
                target.rows(database, trigger + "EXECUTE FUNCTION fail()");
            }
            database.put("{\"_id\":\"a\"}", "{\"_id\":\"c\",\"type\":\"user\"}");
            run.awaitLine("no space. Trying again");
            target.rows(database, "DROP TRIGGER full_disk" + (dialect == Dialect.MYSQL ? "" : " ON {t}"));
            awaitExact(target);
        }
    }

    @Test
    void aSqliteFileThatCannotGrowKeepsWhatItHas() throws Exception {
        Warehouse target = Warehouse.of(Dialect.SQLITE, folder);
        database.put(IntStream.range(0, 100)
                .mapToObj(i -> "{\"_id\":\"d%d\",\"s\":\"%s\"}".formatted(i, "x".repeat(100_000)))
                .toList());
        List<String> arguments = Run.arguments(
                database, target.output(), Stream.of("--set", "batch.size=5", "--set", "retry.timeout=1s"));
        try (Launched run =
                Launched.start(List.of("bash", "-c", "ulimit -f 3000; exec \"$@\"", "-"), folder, arguments)) {
            assertThat(run.process().waitFor()).as(run.log()).isEqualTo(ExitCode.TARGET);
            assertThat(run.log()).contains("debug: wrote", "the disk is full", "Trying again");
        }
        target.once(database).succeeded();
        assertThat(target.differences(database, null)).isEmpty();
    }

    private void awaitExact(Warehouse target) {
        await().atMost(Launched.PATIENCE)
                .untilAsserted(
                        () -> assertThat(target.differences(database, "type")).isEmpty());
    }
}
