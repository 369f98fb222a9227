// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.settings.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several gateways reserve sequences and commit them out of order, while the feed fails, crashes and resumes. */
class OutOfOrderSimulationTest {
    private static final List<Duration> DEFAULT_RESCANS =
            new QuerySettings(new AbstractConfig(SyncGatewaySourceConnector.definition(), Map.of(), false)).rescans();

    @Property(tries = 200, seed = "1", shrinking = ShrinkingMode.OFF)
    void noDocumentsLatestStateIsLost(@ForAll long seed) throws Exception {
        Run run = new Run(seed, DEFAULT_RESCANS, true);

        assertThat(run.finish()).isEqualTo(run.cluster.liveRevisions());
    }

    @Property(tries = 50, seed = "2", shrinking = ShrinkingMode.OFF)
    void withoutACrashNothingIsSentTwice(@ForAll long seed) throws Exception {
        Run run = new Run(seed, DEFAULT_RESCANS, false);
        run.finish();

        assertThat(run.sent).doesNotHaveDuplicates();
    }

    /** Shows that the simulation can tell, and that the stated bound is real. */
    @ParameterizedTest
    @ValueSource(strings = {"0s", "1m"})
    void aWriteLaterThanTheLongestRescanCanBeLost(String longest) throws Exception {
        int losses = 0;
        for (int seed = 0; seed < 20; seed++) {
            Run run = new Run(seed, List.of(Durations.parse(longest)), false);
            losses += run.finish().equals(run.cluster.liveRevisions()) ? 0 : 1;
        }

        assertThat(losses).isPositive();
    }

    private static final class Run {
        final SimulatedCluster cluster;
        final List<String> sent = new ArrayList<>();

        private final Random random;
        private final List<Duration> rescans;
        private final boolean crashes;
        private final Copy copy = new Copy();
        /** The offset that Connect has flushed, which trails what it has delivered. */
        private Position flushed = Position.of("0");

        private Feed feed;

        Run(long seed, List<Duration> rescans, boolean crashes) {
            this.random = new Random(seed);
            this.cluster = new SimulatedCluster(random);
            this.rescans = rescans;
            this.crashes = crashes;
            restart();
        }

        /** Writes for a while, then lets three quiet hours pass. */
        Map<String, String> finish() throws InterruptedException {
            for (int step = 0; step < 600; step++) {
                cluster.pass(Duration.ofMillis(random.nextInt(random.nextInt(20) == 0 ? 120_000 : 1000)));
                cluster.startWrite();
                step();
            }
            for (int step = 0; step < 1080; step++) {
                cluster.pass(Duration.ofSeconds(10));
                step();
            }
            cluster.stopFailing();
            copy.drain(feed, 1000);
            assertThat(copy.warnings).isEmpty();
            return copy.revisions;
        }

        private void step() throws InterruptedException {
            ChangePage page;
            try {
                page = feed.next(1 + random.nextInt(30), false);
            } catch (ServerException retried) {
                return;
            }
            page.changes().forEach(change -> sent.add(change.seq()));
            if (crashes && random.nextInt(60) == 0) {
                List<Change> delivered =
                        page.changes().subList(0, random.nextInt(page.changes().size() + 1));
                copy.add(new ChangePage("db", page.from(), page.from(), delivered, false, 0));
                restart();
            } else {
                copy.add(page);
                flushed = random.nextInt(4) == 0 ? copy.position : flushed;
            }
        }

        private void restart() {
            feed = new IndexFeed(
                    "db", cluster, QueryPosition.of(flushed, rescans), Duration.ZERO, cluster, copy.messages);
        }
    }
}
