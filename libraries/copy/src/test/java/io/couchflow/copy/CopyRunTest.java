// SPDX-License-Identifier: Apache-2.0
package io.couchflow.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.errors.InputException;
import io.couchflow.errors.SettingsException;
import io.couchflow.errors.TargetException;
import io.couchflow.feed.SourceType;
import io.couchflow.feed.health.Health;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine between a source and a target that only these tests register. */
class CopyRunTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final MemorySourceType.Database source = new MemorySourceType.Database();
    private final MemoryTargetType.Store target = new MemoryTargetType.Store();
    private final List<String> warnings = new CopyOnWriteArrayList<>();

    @TempDir
    private Path folder;

    private Couchflow.Builder copyTo(String output) {
        return new Couchflow.Builder(SourceType.named("memory"), "", source.name)
                .set("batch.size", "5")
                .output(output)
                .onWarning(warnings::add);
    }

    private static void drain(Couchflow.Builder builder) throws Exception {
        try (Couchflow copy = builder.start()) {
            copy.awaitCaughtUp(TIMEOUT);
        }
    }

    private void write(int changes, Random random) {
        for (int i = 0; i < changes; i++) {
            source.put("d" + random.nextInt(20), random.nextInt(4) == 0 ? null : "{\"n\":" + i + "}");
        }
    }

    private void assertExact() {
        assertThat(target.revisions).isEqualTo(source.revisionsAt(source.log.size()));
        assertThat(target.position()).isEqualTo(source.log.size());
    }

    @Test
    void aSecondRunResumesWhereTheFirstEnded() throws Exception {
        Random random = new Random(1);
        write(23, random);
        drain(copyTo(target.address));
        write(9, random);
        drain(copyTo(target.address));

        assertThat(source.starts).containsExactly(0, 23);
        assertExact();
    }

    @Test
    void anOutageOfTheTargetIsReportedAndWaitedOutWithoutASecondReset() throws Exception {
        Random random = new Random(2);
        write(12, random);
        try (Couchflow copy = copyTo(target.address).reset().start()) {
            copy.awaitCaughtUp(TIMEOUT);
            target.down = () -> true;
            write(12, random);
            await().atMost(TIMEOUT).until(() -> warnings.size() >= 2);
            await().atMost(TIMEOUT).until(() -> copy.verdict().health() == Health.STALLED);
            assertThat(copy.verdict().cause()).isEqualTo("The store is down.");
            target.down = () -> false;
            await().atMost(TIMEOUT).untilAsserted(this::assertExact);
            await().atMost(TIMEOUT).until(() -> copy.verdict().health() == Health.UP_TO_DATE);
        }

        assertThat(warnings.get(0)).startsWith("The store is down. Trying again");
        assertThat(warnings).last().isEqualTo("The store takes changes again.");
        assertThat(source.starts.subList(1, source.starts.size())).containsOnly(12);
    }

    @Test
    void anOutageBeyondTheRetryTimeoutEndsTheCopy() {
        write(3, new Random(3));
        target.down = () -> true;

        assertThatExceptionOfType(TargetException.class)
                .isThrownBy(() -> drain(copyTo(target.address).set("retry.timeout", "1ms")))
                .matches(failure -> failure.reason() == TargetException.Reason.OUTAGE);
        assertThat(target.position()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {4, 5, 6})
    void pagesThatWereReadAheadOfAFailedWriteAreNeverStored(long seed) throws Exception {
        Random random = new Random(seed);
        write(100, random);
        target.down = () -> random.nextInt(30) == 0;
        drain(copyTo(target.address));

        assertThat(source.starts).hasSizeGreaterThan(1);
        assertThat(target.pageStarts).allMatch(page -> page.get(0).equals(page.get(1)));
        assertExact();
    }

    @Test
    void aDocumentThatFailsLeavesThePositionWithTheRowsBeforeIt() throws Exception {
        String file = folder.resolve("copy.sqlite").toString();
        IntStream.range(0, 12).forEach(n -> source.put("d" + n, n == 7 ? "{" : "{}"));
        assertThatThrownBy(() -> drain(copyTo(file)))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("d7");

        source.log.set(7, source.log.get(7).withJson("{}".getBytes(UTF_8)));
        try (Couchflow copy = copyTo(file).start()) {
            copy.awaitCaughtUp(TIMEOUT);
            assertThat(copy.query("SELECT id FROM " + source.name)).hasSize(12);
        }
        assertThat(source.starts).containsExactly(0, 5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void changedSettingsAreRefusedUntilAReset(boolean sqlite) throws Exception {
        String output = sqlite ? folder.resolve("copy.sqlite").toString() : target.address;
        write(7, new Random(7));
        drain(copyTo(output).set("memory.private", "hunter2"));

        assertRefused(copyTo(output), "another memory.private");
        assertRefused(copyTo(output).set("memory.private", "hunter2").set("memory.filter", "a"), "memory.filter unset");
        assertRefused(copyTo(output).set("memory.private", "hunter2").split("type"), "split.field unset");
        drain(copyTo(output).set("memory.private", "hunter2").set("connections", "3"));
        drain(copyTo(output).split("type").reset());
        assertThat(source.starts).containsExactly(0, 7, 0);
    }

    private static void assertRefused(Couchflow.Builder builder, String cause) {
        assertThatExceptionOfType(TargetException.class)
                .isThrownBy(() -> drain(builder))
                .withMessageContainingAll("made with " + cause, "couchflow reload")
                .withMessageNotContainingAny("--", "hunter2")
                .matches(failure -> failure.reason() == TargetException.Reason.REFUSED);
    }

    @Test
    void wrongSettingsAreOneTypeOfErrorWhoeverParsesThem() {
        assertThatThrownBy(() -> copyTo(target.address).set("memory.filtre", "a"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("memory.filter");
        assertThatThrownBy(
                        () -> copyTo(target.address).set("connections", "many").start())
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("connections");
        assertThatThrownBy(() -> copyTo("copy.csv").start())
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("the output option");
        assertThatThrownBy(() -> drain(
                        Couchflow.fromCouchDb("http://127.0.0.1:1", "Shop").output(target.address)))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("is no database's name");
    }
}
