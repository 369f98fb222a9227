// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.cli.console.ExitCode;
import io.couchflow.copy.Couchflow;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the bytes of a SQLite file and its log give away, and who may write them. */
class SqliteFileIT {
    private final Database database = CouchDb.shared().createDatabase();
    private final Random random = new Random(1);

    @TempDir
    private Path folder;

    private Path file;

    @BeforeEach
    void chooseAFile() {
        file = folder.resolve("copy.sqlite");
    }

    private Couchflow follow(Database source) throws Exception {
        Couchflow copy = Couchflow.fromCouchDb(CouchDb.shared().urlWithCredentials(), source.name())
                .output(file.toString())
                .start();
        copy.awaitCaughtUp(Launched.PATIENCE);
        return copy;
    }

    private List<String> people(int count, String phone) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"_id\":\"p%d\",\"note\":\"%s\",\"phone\":\"%s\"}"
                        .formatted(i, "x".repeat(random.nextInt(i % 50 == 0 ? 9000 : 300)), phone.formatted(i)))
                .toList();
    }

    /** Through another program, since closing the file in this one would drop SQLite's locks. */
    private Set<String> phonesInTheBytes() throws IOException {
        Process cat = new ProcessBuilder("cat", file.toString(), file + "-wal").start();
        return new TreeSet<>(Pattern.compile("tel:\\d+;")
                .matcher(new String(cat.getInputStream().readAllBytes(), ISO_8859_1))
                .results()
                .map(MatchResult::group)
                .toList());
    }

    @Test
    void anExcludedValueIsGoneAfterAResetEvenFromPagesThatWereFreeBefore() throws IOException {
        database.put(people(300, "tel:%d;"));
        Run.once(database, file).succeeded();
        Run.rows(file, database, "CREATE TABLE mine AS SELECT * FROM {t}");
        Run.rows(file, database, "DROP TABLE mine");
        assertThat(phonesInTheBytes()).hasSizeGreaterThan(290);

        Run.once(database, file, "--set", "exclude=phone,note", "--reset").succeeded();
        assertThat(phonesInTheBytes()).isEmpty();
    }

    /** As when an earlier reset dropped the tables, and then its VACUUM failed. */
    @Test
    void aResetThatFindsNoTableStillClearsTheFile() throws IOException {
        database.put(people(300, "tel:%d;"));
        Run.once(database, file).succeeded();
        for (String table : List.of("{t}", "couchflow_tables", "couchflow_catalog", "couchflow_checkpoints")) {
            Run.rows(file, database, "DROP TABLE " + table);
        }
        assertThat(phonesInTheBytes()).isNotEmpty();

        Run.once(database, file, "--set", "exclude=phone,note", "--reset").succeeded();
        assertThat(phonesInTheBytes()).isEmpty();
    }

    @Test
    void aRemovedValueIsGoneWhileTheCopyGoesOn() throws Exception {
        database.put(people(40, "tel:%d;"));
        try (Couchflow copy = follow(database)) {
            database.put(people(40, "none"));
            await().atMost(Launched.PATIENCE)
                    .untilAsserted(() -> assertThat(phonesInTheBytes()).isEmpty());
            assertThat(copy.query("SELECT id FROM " + database.name())).hasSize(40);
        }
    }

    /** Ids in random order make the pages of their index split, which leaves copies behind. */
    @Test
    void noCopyOfADeletedIdStaysInThePageThatItMovedFrom() throws IOException {
        List<String> ids = Stream.generate(() -> "tel:" + random.nextInt(1_000_000_000) + ";" + "x".repeat(60))
                .limit(2000)
                .toList();
        database.put(ids.stream().map("{\"_id\":\"%s\"}"::formatted).toList());
        Run.once(database, file).succeeded();
        database.put(ids.stream()
                .limit(600)
                .map("{\"_id\":\"%s\",\"_deleted\":true}"::formatted)
                .toList());
        Run.once(database, file).succeeded();
        assertThat(phonesInTheBytes()).hasSize(1400);
    }

    @Test
    @SuppressWarnings("try")
    void closingOneCopyLeavesTheLockOfAnotherInTheSameProcess() throws Exception {
        try (Couchflow stays = follow(database)) {
            follow(CouchDb.shared().createDatabase()).close();
            try (Launched other = Launched.start(folder, database, file, "--reset", "--once")) {
                assertThat(other.process().waitFor()).as(other.log()).isEqualTo(ExitCode.REFUSED);
            }
        }
    }
}
