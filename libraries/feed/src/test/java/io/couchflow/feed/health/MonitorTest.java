// SPDX-License-Identifier: Apache-2.0
package io.couchflow.feed.health;

import static io.couchflow.feed.health.Health.CATCHING_UP;
import static io.couchflow.feed.health.Health.FAILED;
import static io.couchflow.feed.health.Health.IN_DOUBT;
import static io.couchflow.feed.health.Health.PAUSED;
import static io.couchflow.feed.health.Health.STALLED;
import static io.couchflow.feed.health.Health.UNKNOWN;
import static io.couchflow.feed.health.Health.UNREACHABLE;
import static io.couchflow.feed.health.Health.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.Lag;
import io.couchflow.feed.health.ConnectorSample.Part;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Looks are 5 s apart and commits 60 s, as they are by default. */
class MonitorTest {
    private final Monitor monitor = new Monitor("worker", Duration.ofMinutes(1));

    private static Part part(String name, long committed, long end) {
        return new Part(name, "s" + committed, committed, Lag.upTo(end - committed, end), null);
    }

    private static ConnectorSample sample(String name, List<String> sources, List<Problem> problems, Part... parts) {
        String type = sources.isEmpty() ? "source" : "sink";
        return new ConnectorSample(
                name, type, "RUNNING", List.of(), problems, List.of(parts), sources, Duration.ZERO, "Unlock it.");
    }

    private static Problem problem(Health health) {
        return new Problem(health, "Why.", "How.");
    }

    private Status look(long seconds, List<Problem> problems, Part... parts) {
        return monitor.update(seconds * 1000, List.of(sample("c", List.of(), problems, parts)));
    }

    private Health healthAt(long seconds, Part... parts) {
        return look(seconds, List.of(), parts).verdict().health();
    }

    @Test
    void aConnectorThatKeepsUpIsAlwaysGreenAndOneThatStopsIsStalledWithin90Seconds() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            Monitor watch = new Monitor("worker", Duration.ofMinutes(1));
            int phase = random.nextInt(60);
            int secondsPerWrite = 1 + random.nextInt(200);
            int stop = 600 + random.nextInt(60);
            List<Integer> writes = new ArrayList<>();
            int committed = 0;
            for (int second = 0; second < 900; second++) {
                if (second > 0 && (second == stop || random.nextInt(secondsPerWrite) == 0)) {
                    writes.add(second);
                }
                committed = second % 60 == phase && second < stop ? writes.size() : committed;
                if (second % 5 > 0) {
                    continue;
                }
                Part part = part("db", committed, writes.size());
                Status status = watch.update(second * 1000L, List.of(sample("c", List.of(), List.of(), part)));
                if (second < stop || second >= stop + 85) {
                    assertThat(status.verdict().health())
                            .as("seed %d at %d s", seed, second)
                            .isEqualTo(second < stop ? UP_TO_DATE : STALLED);
                }
                assertThat(status.pipelines().get(0).currentAsOf())
                        .as("no write before that time is uncommitted")
                        .isLessThanOrEqualTo(1000L * (committed < writes.size() ? writes.get(committed) : second));
            }
        }
    }

    @Test
    void aBacklogIsUnknownUntilACommitShowsThatItMoves() {
        assertThat(Monitor.awaitsCommit(look(0, List.of(), part("db", 0, 900)))).isTrue();
        assertThat(healthAt(55, part("db", 0, 900))).isEqualTo(UNKNOWN);
        assertThat(healthAt(60, part("db", 100, 900))).isEqualTo(CATCHING_UP);
        assertThat(look(140, List.of(), part("db", 100, 900)).verdict())
                .isEqualTo(new Verdict(
                        STALLED, 60_000, "Changes are waiting, and no offset is being committed.", "Unlock it."));
        assertThat(healthAt(145, part("db", 900, 901))).isEqualTo(UP_TO_DATE);
    }

    @Test
    void aFirstLookIsGreenOnlyIfTheOldestRecordIsNotOverdue() {
        assertThat(healthAt(100, new Part("new", "s0", 0L, new Lag(5, false, 5, 40_000), null)))
                .isEqualTo(UP_TO_DATE);
        Status status = look(100, List.of(), new Part("old", "s0", 0L, new Lag(5, false, 5, 20_000), null));
        assertThat(status.verdict().health()).isEqualTo(UNKNOWN);
        assertThat(status.pipelines().get(0).currentAsOf()).isEqualTo(20_000);
    }

    @Test
    void aConnectorThatFallsBehindWhileItCommitsIsCatchingUp() {
        for (int second = 0; second < 600; second += 5) {
            Health health = healthAt(second, part("db", second / 60, second * 10L));
            assertThat(health).isEqualTo(second <= 120 ? UP_TO_DATE : CATCHING_UP);
        }
    }

    @Test
    void aDatabaseMayWaitItsTurnBehindABacklogButNotBehindOnesThatKeepUp() {
        for (int second = 0; second < 600; second += 5) {
            long loaded = Math.min(5, second / 60);
            Status status = look(second, List.of(), part("first", loaded, 5), part("second", 0, 9));
            assertThat(status.connectors().get(0).offsets().get(1).verdict().health())
                    .isEqualTo(second < 60 ? UNKNOWN : second <= 375 ? CATCHING_UP : STALLED);
        }
    }

    @Test
    void whatIsNotMeasuredKeepsItsLastFigureAndIsNotGreen() {
        look(0, List.of(), part("db", 7, 7));
        Status away = monitor.update(5000, problem(UNREACHABLE));
        Status.Entry entry = away.connectors().get(0);

        assertThat(away.verdict()).isEqualTo(new Verdict(UNREACHABLE, 5000, "Why.", "How."));
        assertThat(entry.verdict().health()).isEqualTo(UNKNOWN);
        assertThat(entry.behind()).isNull();
        assertThat(entry.lastMeasured()).isEqualTo(new Status.Measurement(0, 0, false));
        assertThat(entry.offsets().get(0).committed()).isEqualTo("s7");
        assertThat(away.pipelines().get(0).currentAsOf()).isZero();
        assertThat(monitor.trend("c")).extracting(Trend.Point::behind).containsExactly(0L, (Long) null);
    }

    @Test
    void theTimeOfAPauseOrAnOutageDoesNotCountAsAStall() {
        long start = 0;
        for (Health excuse : List.of(PAUSED, UNREACHABLE, FAILED)) {
            start += 1000;
            look(start, List.of(), part("db", 0, 0));
            look(start + 5, List.of(problem(excuse)), part("db", 0, 3));
            assertThat(look(start + 500, List.of(problem(excuse)), part("db", 0, 3))
                            .verdict())
                    .isEqualTo(new Verdict(excuse, (start + 5) * 1000, "Why.", "How."));
            assertThat(healthAt(start + 505, part("db", 0, 3))).isEqualTo(UNKNOWN);
        }
    }

    @Test
    void aCopyInDoubtCanStillStall() {
        Part doubted = new Part("db", "s0", 0L, Lag.exactly(1), problem(IN_DOUBT));
        assertThat(healthAt(0, doubted)).isEqualTo(IN_DOUBT);
        assertThat(healthAt(80, doubted)).isEqualTo(STALLED);
    }

    @Test
    void aForeignSourceAndADatabaseThatIsNoLongerFollowedLeaveTheVerdictAlone() {
        ConnectorSample foreign = sample("other", List.of(), List.of(Problem.FOREIGN));
        Part left = new Part("old", "s1", 1L, null, Problem.NOT_FOLLOWED);
        Status status = monitor.update(0, List.of(foreign, sample("c", List.of(), List.of(), part("db", 1, 1), left)));

        assertThat(status.verdict().health()).isEqualTo(UP_TO_DATE);
        assertThat(status.pipelines()).extracting(Status.Pipeline::health).containsExactly(UNKNOWN, UP_TO_DATE);
        assertThat(monitor.update(1, List.of(foreign)).verdict().health()).isEqualTo(UNKNOWN);
        assertThat(healthAt(1, left)).isEqualTo(UNKNOWN);
    }

    @Test
    void theTablesHoldWhatTheSourceHadDeliveredWhenTheSinkWasLastCurrent() {
        Status status = null;
        for (int second = 0; second <= 60; second += 5) {
            ConnectorSample source =
                    sample("source", List.of(), List.of(), part("db", second < 50 ? 0 : 9, second <= 10 ? 0 : 9));
            ConnectorSample sink = sample("a-sink", List.of("source"), List.of(), part("t-0", 0, second <= 30 ? 0 : 9));
            status = monitor.update(second * 1000L, List.of(sink, source));
        }
        assertThat(status.pipelines())
                .containsExactly(new Status.Pipeline(List.of("source", "a-sink"), UP_TO_DATE, 10_000L));
    }

    @Test
    void aCommitOnceAMinuteGivesASteadyRateAndTheHistoryIsBounded() {
        assertThat(rateAt(0, 0)).isNull();
        for (long seconds = 5; seconds < 3600; seconds += 5) {
            assertThat(rateAt(seconds, seconds / 60 * 600)).isEqualTo(seconds < 60 ? 0.0 : 10.0);
        }
        assertThat(monitor.trend("c")).hasSize(Trend.MAX_POINTS);
    }

    @Test
    void aRewindIsNoProgress() {
        rateAt(0, 500);
        assertThat(rateAt(10, 0)).isZero();
        assertThat(rateAt(20, 100)).isEqualTo(5.0);
    }

    private Double rateAt(long seconds, long position) {
        return look(seconds, List.of(), part("db", position, position))
                .connectors()
                .get(0)
                .perSecond();
    }
}
