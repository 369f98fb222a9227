// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static io.couchflow.errors.ServerException.Remedy.RETRY;
import static io.couchflow.errors.ServerException.Remedy.STOP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.lag.LagRequest;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.testkit.GatewayDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;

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
    void eachCollectionHasItsOwnFeed() throws Exception {
        try (GatewayDatabase shop = gateway.createDatabase("users", "orders")) {
            shop.grant("red");
            shop.write(shop.keyspace("users"), List.of("{\"_id\":\"ann\",\"channels\":[\"red\"]}"));
            shop.write(shop.keyspace("orders"), List.of("{\"_id\":\"o1\",\"channels\":[\"red\"]}"));

            assertThat(ids(drain(with(asUser(""), "syncgateway.keyspaces", shop.keyspace("users")))))
                    .containsExactly("ann");
        }
    }
}
