// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What grants, revocations and removals send through the REST feed, on the fake and on a real gateway alike. */
class ChannelsContractTest extends GatewayFixture {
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
    void aRevocationRemovesOnlyWhatNoOtherChannelShowsAndResumesAtEveryRow() throws Exception {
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
    void aRemovalRemovesOnlyWhatTheUserCanNoLongerRead() throws Exception {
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
    void underAFilterARemovalRemovesWhatHasLeftEveryFollowedChannel(boolean admin) throws Exception {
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
    void aFirstLoadRemovesNothing() throws Exception {
        db.put("a", "red");
        db.put("b", "red");
        db.put("outside", "green");
        db.grant("red", "green");

        assertThat(ids(drainRowByRow(asUser("red,empty")))).containsExactly("a", "b");
        assertThat(passIsDue()).isFalse();
    }

    @Test
    void aRevocationOutsideTheFilterRemovesNothingThatIsStillReadable() throws Exception {
        db.grant("red", "green", "yellow");
        db.put("a", "red");
        db.put("outside", "green");
        drain(asUser("red"));
        db.grant("red", "green");

        assertThat(drain(asUser("red"))).isEmpty();
    }
}
