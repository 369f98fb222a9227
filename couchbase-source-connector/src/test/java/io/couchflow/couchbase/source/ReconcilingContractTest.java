// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.feed.Change;
import io.couchflow.feed.Reconciliation;
import io.couchflow.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a copy catches up with what the REST feed does not announce, on the fake and on a real gateway alike. */
class ReconcilingContractTest extends GatewayFixture {
    @ParameterizedTest
    @CsvSource({
        "admin, ''",
        "admin, 'a,b,z'",
        "user, ''",
        "user, 'a,b,c,z'",
        "user, 'a,b,z'",
        "user, 'a,z'",
        "gaining user, 'a,b,z'"
    })
    void afterRandomWritesAndGrantsTheCopyIsWhatTheChannelsShow(String who, String filter) throws Exception {
        Random random = new Random((who + filter).hashCode());
        Map<String, String> settings = who.equals("admin") ? asAdmin(filter) : asUser(filter);
        Map<String, List<String>> channels = new HashMap<>();
        Set<String> granted = new HashSet<>(who.equals("admin") ? List.of("a", "b", "c", "z") : List.of("z"));
        db.grant("z");
        for (int round = 0; round < 12; round++) {
            int grantAt = random.nextInt(10);
            for (int step = 0; step < 10; step++) {
                if (step == grantAt && !who.equals("admin")) {
                    granted.retainAll(who.equals("user") ? Set.of("z") : granted);
                    granted.addAll(someChannels(random));
                    db.grant(granted.toArray(String[]::new));
                }
                String id = "d" + random.nextInt(12);
                if (random.nextInt(5) == 0 && channels.remove(id) != null) {
                    db.delete(id);
                } else {
                    channels.put(id, someChannels(random));
                    db.put(id, channels.get(id).toArray(String[]::new));
                }
                if (random.nextInt(4) == 0) {
                    db.put("last", "z");
                    copy.add(open(settings).next(1 + random.nextInt(2), false));
                }
            }
            // A last write that is visible spares the feed its wait for proof that it has caught up.
            channels.put("last", List.of("z"));
            db.put("last", "z");
            Map<String, String> expected = new HashMap<>(db.revisions(db.name()));
            if (!who.equals("admin") || !filter.isEmpty()) {
                expected.keySet()
                        .removeIf(id -> channels.get(id).stream()
                                .noneMatch(channel ->
                                        granted.contains(channel) && (filter.isEmpty() || filter.contains(channel))));
            }

            List<Change> changes = round % 2 == 0 ? drainRowByRow(settings) : drain(settings);
            if (round % 4 == 3) {
                // Nothing tells of a purge, so the last pass is made to be long ago.
                expected.keySet().stream()
                        .filter(id -> !id.equals("last"))
                        .findFirst()
                        .ifPresent(id -> {
                            db.purge(id);
                            expected.remove(id);
                            channels.remove(id);
                        });
                copy.position = copy.position.with(ScheduledPasses.LAST, 0L);
            }
            changes.addAll(heal(settings));

            assertThat(copy.revisions).as("round %d: %s", round, ids(changes)).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRevocationRemovesWhatOnlyAChannelOutsideTheFilterStillShows(boolean rowByRow) throws Exception {
        db.grant("red", "blue", "green");
        db.put("a", "red", "green");
        db.put("kept", "red", "blue", "green");
        db.put("b", "red", "green");
        drain(asUser("red,blue"));
        db.grant("blue", "green");

        assertThat(rowByRow ? drainRowByRow(asUser("red,blue")) : drain(asUser("red,blue")))
                .isEmpty();
        assertThat(ids(heal(asUser("red,blue")))).containsExactlyInAnyOrder("-a", "-b");
        assertThat(copy.position.marks()).doesNotContainKeys("reconcile", "pass.due", "began");
    }

    @Test
    void theLossOfTheOneFollowedChannelNeedsNoAllDocs() throws Exception {
        db.grant("red", "green");
        db.put("a", "red", "green");
        drain(asUser("red"));
        db.grant("green");

        try (FaultProxy proxy = FaultProxy.start(gateway.url())) {
            assertThat(ids(heal(with(asUser("red"), "syncgateway.url", proxy.url()))))
                    .containsExactly("-a");
            assertThat(proxy.requests()).noneMatch(request -> request.contains("_all_docs"));
        }
    }

    @Test
    void whatChangesBeforeAPassEndsUpRight() throws Exception {
        db.grant("red", "blue", "green");
        Stream.of("back", "deleted", "left", "moved").forEach(id -> db.put(id, "red", "green"));
        drain(asUser("red,blue"));
        db.grant("blue", "green");
        drain(asUser("red,blue"));
        assertThat(passIsDue()).isTrue();
        db.delete("deleted");
        db.put("left", "yellow");
        Map<String, String> wanted = Map.of("back", db.put("back", "blue"), "moved", db.put("moved", "blue"));

        heal(asUser("red,blue"));
        assertThat(copy.revisions).isEqualTo(wanted);
    }

    @Test
    void aSweepThatTheLastReleaseLeftUnfinishedBecomesAPass() throws Exception {
        db.grant("red", "green");
        db.put("a", "red", "green");
        drain(asUser("red"));
        db.grant("green");
        drain(asUser("red"));
        copy.position = Reconciliation.unmarked(copy.position).with(GatewayMarks.SWEEP_SEQ, "0");

        assertThat(ids(heal(asUser("red")))).containsExactly("-a");
        assertThat(copy.position.has(GatewayMarks.SWEEP_SEQ)).isFalse();
    }

    @Test
    void aPurgeLeavesTheCopyOnceTheStoredIntervalHasPassedAndNothingElseIsSent() throws Exception {
        db.put("purged");
        db.put("kept");
        heal(asAdmin(""));
        db.purge("purged");
        assertThat(heal(asAdmin(""))).isEmpty();

        long yesterday = Instant.now().minus(Duration.ofDays(1)).getEpochSecond();
        copy.position = copy.position.with(ScheduledPasses.LAST, yesterday);
        assertThat(heal(with(asAdmin(""), "syncgateway.reconcile.interval", "Never")))
                .isEmpty();

        assertThat(heal(asAdmin(""))).containsExactly(Change.purged("purged"));
        assertThat(copy.position.get(ScheduledPasses.LAST).orElseThrow()).isGreaterThan(yesterday);
        assertThat(passIsDue()).isFalse();
    }

    @Test
    void aPassTakesOnlyAPurgeForOneSinceThatErasesAHistory() throws Exception {
        db.grant("red");
        Stream.of("deleted", "left", "purged", "kept").forEach(id -> db.put(id, "red"));
        heal(asUser(""));
        db.delete("deleted");
        db.put("left", "green");
        db.purge("purged");

        copy.position = Reconciliation.DIFFERENCES.request(copy.position);
        List<Change> changes = heal(asUser(""));

        assertThat(copy.revisions).containsOnlyKeys("kept");
        assertThat(changes).filteredOn(Change::purged).containsExactly(Change.purged("purged"));
    }

    @Test
    void whatWasDeletedBetweenARevocationAndARegrantLeavesAtOnce() throws Exception {
        db.grant("red");
        Stream.of("deleted", "left", "kept").forEach(id -> db.put(id, "red"));
        heal(asUser(""));

        db.grant();
        db.delete("deleted");
        db.put("left", "green");
        db.grant("red");
        db.put("kept", "red");
        heal(asUser(""));

        assertThat(copy.revisions).containsOnlyKeys("kept");
    }

    @Test
    void anotherUserGetsItsOwnDocuments() throws Exception {
        db.grant("red");
        db.put("blue", "blue");
        db.put("red", "red");
        heal(asUser(""));

        assertThat(ids(heal(asAdmin("")))).containsExactly("blue");
        assertThat(ids(heal(asUser("")))).containsExactly("-blue");
    }

    @Test
    void aFlushedBucketIsNotComparedUntilAReload() throws Exception {
        Stream.of("a", "b", "c").forEach(db::put);
        heal(asAdmin(""));
        db.command("_flush");
        db.put("new");
        copy.position = Reconciliation.DIFFERENCES.request(copy.position);

        await().untilAsserted(
                        () -> assertThatThrownBy(() -> heal(asAdmin(""))).hasMessageContaining("flushed or restored"));
        assertThat(copy.revisions).containsOnlyKeys("a", "b", "c");

        copy.position = Reconciliation.DIFFERENCES.reload(copy.position);
        heal(asAdmin(""));
        assertThat(copy.revisions).containsOnlyKeys("new");
    }

    @Test
    void aChannelThatJoinsTheFilterIsReadFromTheBeginning() throws Exception {
        db.put("blue", "blue");
        db.put("red", "red");
        drain(asAdmin("red"));

        heal(asAdmin("red,blue"));

        assertThat(copy.revisions).containsOnlyKeys("red", "blue");
        assertThat(copy.warnings).singleElement().asString().contains("read again");
        assertThat(drain(asAdmin("blue, red"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "red,blue"})
    void aChannelThatLeavesTheFilterTakesItsDocumentsAlong(String before) throws Exception {
        db.put("blue", "blue");
        db.put("red", "red");
        drain(asAdmin(before));

        heal(asAdmin("red"));

        assertThat(copy.revisions).containsOnlyKeys("red");
    }

    private static List<String> someChannels(Random random) {
        return Stream.of("a", "b", "c").filter(channel -> random.nextBoolean()).toList();
    }
}
