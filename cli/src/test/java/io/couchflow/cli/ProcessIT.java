// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as a process that follows live changes and gets signals. */
class ProcessIT {

    private final Database database = CouchDb.shared().createDatabase();

    @TempDir
    private Path folder;

    private Path file() {
        return folder.resolve("copy.sqlite");
    }

    @Test
    void followsLiveWhileOthersReadThenStopsCleanlyAndResumes() throws Exception {
        database.put("{\"_id\":\"a\"}");
        try (Launched run = Launched.start(folder, database, file())) {
            run.awaitLine("Following live changes");
            database.put("{\"_id\":\"b\"}");
            await().atMost(Launched.PATIENCE)
                    .until(() ->
                            Run.rows(file(), database, "SELECT id FROM {t}").size() == 2);

            // SIGTERM, which the JVM treats as it does Ctrl-C's SIGINT.
            run.process().destroy();
            run.process().waitFor();
            assertThat(run.log())
                    .endsWith("Stopped. The next run resumes from here.\n")
                    .doesNotContain("Exception");
        }
        assertThat(folder.resolve("copy.sqlite-wal")).doesNotExist();

        database.put("{\"_id\":\"c\"}");
        assertThat(Run.once(database, file()).err()).contains("after 1 change");
    }

    @Test
    void aKilledLoadResumesWithNothingLostOrRepeated() throws Exception {
        SampleDocuments.SHOP.load(database, 5000, 1);
        try (Launched run = Launched.start(folder, database, file(), "--split", "type", "--set", "batch.size=10")) {
            run.awaitLine("debug: wrote");
            await().atMost(Launched.PATIENCE)
                    .pollInterval(Duration.ofMillis(10))
                    .ignoreExceptions()
                    .until(() -> count() > 100);
        }
        int before = count();

        Run rest = Run.once(database, file(), "--split", "type");
        assertThat(rest.err()).contains(String.format(Locale.ROOT, "after %,d change", 5000 - before));
        assertThat(count()).isEqualTo(5000);
    }

    private int count() {
        String sql = "SELECT id FROM {t}_user UNION ALL SELECT id FROM {t}_product UNION ALL SELECT id FROM {t}_order";
        return Run.rows(file(), database, sql).size();
    }
}
