// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.feed.Feed;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.SyncGateway;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Channels that come and go with a role, of which the feed says nothing. The user keeps green, outside the filter. */
class RoleChannelsTest extends GatewayFixture {
    private final boolean real = SyncGateway.real().isPresent();

    @BeforeEach
    void createTheUser() {
        if (real) {
            giveTheRole();
            gateway.request(
                    "PUT",
                    "/" + db.name() + "/_user/" + GatewayDatabase.USER,
                    Map.of(
                            "password",
                            GatewayDatabase.PASSWORD,
                            "admin_channels",
                            List.of("green"),
                            "admin_roles",
                            List.of("staff")));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLostChannelIsRemovedOnce(boolean rowByRow) throws Exception {
        giveTheRole("red", "blue");
        db.put("a", "red", "green");
        db.put("kept", "red", "blue", "green");
        drain(asUser("red,blue"));

        giveTheRole("blue");

        assertThat(rowByRow ? drainRowByRow(asUser("red,blue")) : drain(asUser("red,blue")))
                .isEmpty();
        assertThat(ids(heal(asUser("red,blue")))).containsExactly("-a");
        drain(asUser("red,blue"));
        assertThat(passIsDue()).isFalse();
    }

    @Test
    void aChannelThatWasEmptyAtFirstIsRemovedToo() throws Exception {
        giveTheRole("red");
        db.put("outside", "green");
        Feed feed = open(asUser("red"));
        assertThat(copy.drain(feed, 10)).isEmpty();
        db.put("a", "red", "green");
        assertThat(ids(copy.drain(feed, 10))).containsExactly("a");

        giveTheRole();
        heal(asUser("red"));

        assertThat(copy.revisions).isEmpty();
    }

    @Test
    void aRunningFeedLooksAgainAfterAWhile() throws Exception {
        giveTheRole("red");
        db.put("a", "red", "green");
        drain(asUser("red"));
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        GatewaySettings settings =
                new GatewaySettings(new AbstractConfig(GatewaySettings.definition(), asUser("red"), false));
        try (GatewayClient port = new GatewayClient(settings.http())) {
            ChannelWatch watch = new ChannelWatch(new RemoteKeyspace(port, db.name(), List.of("red")), now::get);
            assertThat(watch.after(List.of(), copy.position, true).has(ScheduledPasses.DUE))
                    .isFalse();

            giveTheRole();

            assertThat(watch.after(List.of(), copy.position, true).has(ScheduledPasses.DUE))
                    .isFalse();
            now.set(Instant.EPOCH.plus(ChannelWatch.INTERVAL));
            assertThat(watch.after(List.of(), copy.position, true).has(ScheduledPasses.DUE))
                    .isTrue();
        }
    }

    @Test
    void aLookThatFailsIsNotTakenForAChannelWithDocuments() throws Exception {
        giveTheRole("red");
        db.put("outside", "green");
        drain(asUser("red"));
        try (FaultProxy proxy = FaultProxy.start(gateway.url())) {
            proxy.inject(
                    request -> request.contains("since=0&"),
                    Fault.reply(200, "{\"results\":[],\"last_seq\":\"0\"}", Map.of()));
            Feed feed = open(with(asUser("red"), "syncgateway.url", proxy.url()));
            assertThatThrownBy(() -> copy.drain(feed, 10)).hasMessageContaining("ended the feed");
        }
    }

    /** The fake has no roles. There the user changes, and the offset is moved past the row that would tell. */
    private void giveTheRole(String... channels) {
        if (real) {
            gateway.request("PUT", "/" + db.name() + "/_role/staff", Map.of("admin_channels", List.of(channels)));
            return;
        }
        db.grant(Stream.concat(Stream.of("green"), Stream.of(channels)).toArray(String[]::new));
        if (copy.position != null) {
            copy.position = copy.position.at(gateway.request("GET", "/" + db.name() + "/", null)
                    .path("update_seq")
                    .asText());
        }
    }
}
