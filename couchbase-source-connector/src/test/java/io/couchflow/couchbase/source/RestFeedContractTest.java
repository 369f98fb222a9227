// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static io.couchflow.errors.ServerException.Remedy.RETRY;
import static io.couchflow.errors.ServerException.Remedy.STOP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.lag.LagRequest;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.GatewayDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the REST feed must do, on the fake and on a real gateway alike. */
class RestFeedContractTest extends GatewayFixture {
    @Test
    void documentsComeAsTheyAreAndDeletesAsTombstones() throws Exception {
        db.write(db.name(), List.of("{\"_id\":\"a/é +\",\"text\":\"Zoë\",\"n\":12345678901234567890}"));
        db.put("b");
        db.delete("b");

        List<Change> changes = drain(asAdmin(""));

        assertThat(ids(changes)).containsExactly("a/é +", "-b");
        assertThat(Copy.text(changes.get(0))).contains("\"text\":\"Zoë\"", "\"n\":12345678901234567890");
        assertThat(copy.revisions).isEqualTo(db.revisions(db.name()));
        assertThat(copy.position.seq()).isEqualTo(changes.get(1).seq());
    }

    @Test
    void theLagCountsWhatTheFeedWouldSendAndNotWhatOtherChannelsSpend() throws Exception {
        db.put("a", "red");
        drain(asAdmin("red"));
        db.put("b", "red");
        db.put("c", "red");
        db.put("d", "blue");
        Map<String, String> settings = asAdmin("red");
        settings.put(LagRequest.SETTING, new LagRequest(false, Map.of(db.name(), copy.position)).toJson());

        await().untilAsserted(() -> {
            ConfigValue reply = new SyncGatewaySourceConnector()
                    .validate(settings)
                    .configValues()
                    .get(0);
            LagResponse answer = LagResponse.parse((String) reply.value());
            assertThat(answer.problem()).isNull();
            assertThat(answer.lags()).containsOnlyKeys(db.name());
            Lag lag = answer.lags().get(db.name());
            assertThat(lag.count()).isEqualTo(2);
            assertThat(lag.end()).isGreaterThanOrEqualTo(copy.position.number() + 2);
            assertThat(reply.errorMessages())
                    .as("no connector may keep the question")
                    .isNotEmpty();
        });
    }

    @Test
    void aUsersRowOnlyMovesTheOffset() throws Exception {
        db.grant("red");

        assertThat(drain(asUser(""))).isEmpty();
        assertThat(copy.position.seq()).isEqualTo("1");
    }

    @Test
    void aGrantBackfillsUnderCompoundTokensAndResumesAtEveryRow() throws Exception {
        db.grant("red");
        db.put("old1", "blue");
        db.put("old2", "blue");
        db.put("red", "red");
        assertThat(ids(drain(asUser("")))).containsExactly("red");
        db.grant("red", "blue");
        db.put("new", "blue");

        List<Change> changes = drainRowByRow(asUser(""));

        assertThat(ids(changes)).containsExactly("old1", "old2", "new");
        assertThat(changes)
                .extracting(change -> change.seq().replaceAll("\\d+", "n"))
                .containsExactly("n:n", "n:n", "n");
    }

    @Test
    void aRevocationBuriesOnlyWhatNoOtherChannelShowsAndResumesAtEveryRow() throws Exception {
        db.grant("red", "blue");
        db.put("a", "red");
        db.put("both", "red", "blue");
        db.put("b", "red");
        drain(asUser(""));
        db.grant("blue");

        assertThat(ids(drainRowByRow(asUser("")))).containsExactly("-a", "-b");
        assertThat(copy.revisions).containsOnlyKeys("both");
    }

    @Test
    void aRevokedDocumentThatChangesLaterHidesNothingInAChannelGrantedAtOnce() throws Exception {
        db.grant("red");
        db.put("x", "red");
        drain(asUser(""));
        db.grant("blue");
        db.put("y", "blue");
        db.put("x", "red");

        drainRowByRow(asUser(""));

        assertThat(copy.revisions).containsOnlyKeys("y");
    }

    @Test
    void aRemovalBuriesOnlyWhatTheUserCanNoLongerRead() throws Exception {
        db.grant("red", "blue");
        db.put("lost", "red");
        db.put("kept", "red", "blue");
        db.put("back", "red");
        drain(asUser(""));
        db.put("lost", "green");
        db.put("kept", "blue");
        db.put("back", "green");
        db.put("back", "blue");

        assertThat(ids(drain(asUser("")))).containsExactly("-lost", "kept", "back", "back");
    }

    @Test
    void aRemovalsBodyIsNotKeptForAChannelThatItLeftBeforeTheGrant() throws Exception {
        db.grant("red");
        db.put("a", "red");
        drain(asUser(""));
        db.put("a", "blue");
        db.put("a", "green");
        db.grant("red", "blue");

        assertThat(ids(drain(asUser("")))).containsExactly("-a");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underAFilterARemovalBuriesWhatHasLeftEveryFollowedChannel(boolean admin) throws Exception {
        Map<String, String> settings = admin ? asAdmin("red, blue") : asUser(" blue,red,");
        db.grant("red", "blue", "green");
        db.put("never", "green");
        db.put("left", "red");
        db.put("leftBoth", "red", "blue");
        db.put("kept", "red", "blue");
        assertThat(ids(drain(settings))).containsExactly("left", "leftBoth", "kept");
        db.put("left", "green");
        db.put("leftBoth", "green");
        String kept = db.put("kept", "blue");

        assertThat(ids(drain(settings))).containsExactly("-left", "-leftBoth", "kept");
        assertThat(copy.revisions).isEqualTo(Map.of("kept", kept));
    }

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
    void aRevocationBuriesWhatOnlyAChannelOutsideTheFilterStillShows(boolean rowByRow) throws Exception {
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
    void anEmptyAnswerIsNotTakenForALostChannel() throws Exception {
        db.grant("red");
        db.put("a", "red");
        drain(asUser("red"));
        db.grant("red", "green");

        try (FaultProxy proxy = FaultProxy.start(gateway.url())) {
            Feed feed = open(with(asUser("red"), "syncgateway.url", proxy.url()));
            proxy.inject(
                    request -> request.contains("since=0&"),
                    Fault.reply(200, "{\"results\":[],\"last_seq\":\"0\"}", Map.of()));

            assertThatThrownBy(() -> copy.drain(feed, 10)).hasMessageContaining("ended the feed");
            assertThat(copy.drain(feed, 10)).isEmpty();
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
    void aFirstLoadBuriesNothing() throws Exception {
        db.put("a", "red");
        db.put("b", "red");
        db.put("outside", "green");
        db.grant("red", "green");

        assertThat(ids(drainRowByRow(asUser("red,empty")))).containsExactly("a", "b");
        assertThat(passIsDue()).isFalse();
    }

    @Test
    void aRevocationOutsideTheFilterBuriesNothingThatIsStillReadable() throws Exception {
        db.grant("red", "green", "yellow");
        db.put("a", "red");
        db.put("outside", "green");
        drain(asUser("red"));
        db.grant("red", "green");

        assertThat(drain(asUser("red"))).isEmpty();
    }

    @Test
    void aLongPollBringsALiveChange() throws Exception {
        Feed feed = open(asAdmin(""));
        copy.drain(feed, 10);
        CompletableFuture<String> written = CompletableFuture.supplyAsync(() -> db.put("a"));

        await().until(() -> !copy.add(feed.next(10, true)).changes().isEmpty());

        assertThat(copy.revisions).isEqualTo(Map.of("a", written.get()));
    }

    @Test
    void anOfflineDatabaseIsRetried() throws Exception {
        db.put("a");
        db.put("b");
        Feed feed = open(asAdmin(""));
        await().until(() -> !copy.add(feed.next(1, false)).changes().isEmpty());
        db.command("_offline");

        assertFails(feed, RETRY, "503");
        assertFails(feed, RETRY, "Offline");

        db.command("_online");
        await().ignoreException(ServerException.class)
                .until(() -> copy.add(feed.next(10, false)).caughtUp());
        assertThat(copy.revisions).containsOnlyKeys("a", "b");
        assertThat(passIsDue()).as("it may have been resynced").isTrue();
    }

    @Test
    void aFlushedBucketStopsTheFeed() throws Exception {
        db.put("a");
        db.put("b");
        Feed feed = open(asAdmin(""));
        copy.drain(feed, 10);
        db.command("_flush");
        db.put("c");

        // A real gateway may fail a request or two while it reopens the database.
        await().untilAsserted(() -> assertFails(feed, STOP, "flushed or restored", "Reload."));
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

    @Test
    void eachCollectionHasItsOwnFeed() throws Exception {
        try (GatewayDatabase shop = gateway.createDatabase("users", "orders")) {
            shop.grant("red");
            shop.write(shop.keyspace("users"), List.of("{\"_id\":\"ann\",\"channels\":[\"red\"]}"));
            shop.write(shop.keyspace("orders"), List.of("{\"_id\":\"o1\",\"channels\":[\"red\"]}"));

            assertThat(ids(drain(with(asUser(""), "syncgateway.keyspaces", shop.keyspace("users")))))
                    .containsExactly("ann");
        }
    }

    private static List<String> someChannels(Random random) {
        return Stream.of("a", "b", "c").filter(channel -> random.nextBoolean()).toList();
    }
}
