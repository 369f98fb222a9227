// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.SampleDocuments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as a process that follows live changes and gets signals. */
class ProcessTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Database database = CouchDb.shared().createDatabase();
    private final List<Process> started = new ArrayList<>();

    @TempDir
    private Path folder;

    private Path file() {
        return folder.resolve("copy.sqlite");
    }

    private Path log() {
        return folder.resolve("log");
    }

    private Process start(String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(Run.arguments(database, file(), Stream.of(more)));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
        started.add(process);
        return process;
    }

    @AfterEach
    void endProcesses() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
    }

    @Test
    void followsLiveWhileOthersReadThenStopsCleanlyAndResumes() throws Exception {
        database.put("{\"_id\":\"a\"}");
        Process process = start();
        await().atMost(PATIENCE).until(() -> Files.readString(log()).contains("Following live changes"));
        database.put("{\"_id\":\"b\"}");
        await().atMost(PATIENCE)
                .until(() -> Run.rows(file(), database, "SELECT id FROM {t}").size() == 2);

        // SIGTERM, which the JVM treats as it does Ctrl-C's SIGINT.
        process.destroy();
        process.waitFor();
        assertThat(log())
                .content()
                .endsWith("Stopped. The next run resumes from here.\n")
                .doesNotContain("Exception");
        assertThat(folder.resolve("copy.sqlite-wal")).doesNotExist();

        database.put("{\"_id\":\"c\"}");
        assertThat(Run.once(database, file()).err()).contains("after 1 change");
    }

    @Test
    void aKilledLoadResumesWithNothingLostOrRepeated() throws Exception {
        SampleDocuments.SHOP.load(database, 5000, 1);
        Process process = start("--split", "type", "--set", "batch.size=10");
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .ignoreExceptions()
                .until(() -> Files.exists(folder.resolve("copy.sqlite-wal")) && count() > 100);
        process.destroyForcibly().waitFor();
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
