// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static io.couchflow.couchbase.source.Copy.ids;
import static org.assertj.core.api.Assertions.assertThat;

import com.couchbase.mock.httpio.HandlerUtil;
import com.couchbase.mock.memcached.protocol.CommandCode;
import com.couchbase.mock.memcached.protocol.ErrorCode;
import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.MockCouchbase;
import io.couchflow.testkit.SyncedBucket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The query feed through the real SDK, against Couchbase's mock. */
class QueryFeedTest {
    private final Copy copy = new Copy();

    private SyncedBucket bucket;
    private Source source;

    @ParameterizedTest
    @ValueSource(strings = {"sg_allDocs_x1", "sg_allDocs_x2_p8", "sg_allDocs_1"})
    void documentsComeAsTheGatewayShowsThemWhateverTheIndexIsCalled(String index) throws Exception {
        Feed feed = open(index);
        bucket.commit("a", 3, "1-a", "{\"n\":1.5,\"tags\":[\"x\"]}");
        bucket.commit("b", 5, Map.of("rev", "2-b", "src", "s", "ver", "0x1"), "{\"_id\":\"wrong\",\"b\":{}}");
        bucket.commit("c", 8, "3-c", null);

        List<Change> changes = copy.drain(feed, 10);

        assertThat(ids(changes)).containsExactly("a", "b", "-c");
        assertThat(Copy.text(changes.get(0))).isEqualTo("{\"n\":1.5,\"tags\":[\"x\"],\"_id\":\"a\",\"_rev\":\"1-a\"}");
        assertThat(Copy.text(changes.get(1))).isEqualTo("{\"b\":{},\"_id\":\"b\",\"_rev\":\"2-b\"}");
        assertThat(changes).extracting(Change::seq).containsExactly("3", "5", "8");
        assertThat(changes)
                .extracting(change -> change.headers().get("couchflow.sync.flags"))
                .containsExactly("0", "0", "1");
        assertThat(copy.position.seq()).isEqualTo("0::8");
        JsonNode scan = bucket.queries.get(1);
        assertThat(scan.path("statement").asText()).contains("USE INDEX (`" + index + "`)");
        assertThat(scan.path("scan_consistency").asText()).isEqualTo("request_plus");
    }

    @Test
    void theLagCountsDocumentsBeyondTheNewestSequenceAndNotTheGapsBetweenThem() throws Exception {
        open("sg_allDocs_x1");
        bucket.commit("a", 3, "1-a", "{}");
        bucket.commit("b", 50, "1-b", "{}");
        bucket.commit("c", 800, "2-c", null);

        assertThat(source.lag(MockCouchbase.BUCKET, null)).isEqualTo(Lag.upTo(3, 800));
        assertThat(source.lag(MockCouchbase.BUCKET, Position.of("0::3"))).isEqualTo(Lag.upTo(2, 800));
    }

    @Test
    void concurrentFetchesComeInTheOrderOfTheIndex() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        List<String> written =
                IntStream.rangeClosed(1, 500).mapToObj(seq -> "d" + seq).toList();
        written.forEach(id -> bucket.commit(id, Long.parseLong(id.substring(1)), "1-a", "{\"n\":1}"));
        // The SDK sends these again, so their answers overtake each other.
        bucket.mock.fail(CommandCode.SUBDOC_MULTI_LOOKUP, ErrorCode.ETMPFAIL, 20);

        assertThat(ids(copy.drain(feed, 200))).isEqualTo(written);
    }

    @Test
    void aDocumentThatChangesAfterTheQueryComesOnceUnderItsOwnSequence() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("a", 1, "1-a", "{\"n\":1}");
        bucket.commit("purged", 2, "1-p", "{\"n\":1}");
        bucket.store("a", 9, "2-a", "{\"n\":2}");
        bucket.store("purged", 2, "1-p", null);

        List<Change> changes = copy.drain(feed, 10);
        bucket.commit("b", 5, "1-b", "{\"n\":1}");
        bucket.commit("a", 9, "2-a", "{\"n\":2}");
        changes.addAll(copy.drain(feed, 10));

        assertThat(ids(changes)).containsExactly("a", "-purged", "b");
        assertThat(changes).extracting(Change::seq).containsExactly("9", "2", "5");
    }

    @Test
    void aPageOfLargeDocumentsEndsEarlyAndTheRestFollow() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        String large = "{\"text\":\"" + "x".repeat(3 << 20) + "\"}";
        LongStream.rangeClosed(1, 8).forEach(seq -> bucket.commit("d" + seq, seq, "1-a", large));

        assertThat(copy.add(feed.next(100, false)).changes()).hasSize(6);
        assertThat(ids(copy.drain(feed, 100))).containsExactly("d7", "d8");
    }

    @Test
    void aFailedFetchIsRetriedAndIsNoDelete() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("a", 1, "1-a", "{\"n\":1}");
        bucket.mock.fail(CommandCode.SUBDOC_MULTI_LOOKUP, ErrorCode.ENOMEM, 1);

        GatewayFixture.assertFails(feed, ServerException.Remedy.RETRY, "shop._default._default");
        assertThat(ids(copy.drain(feed, 10))).containsExactly("a");
    }

    @Test
    void aRefusedLookupStopsTheFeedAndNamesTheRole() {
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("a", 1, "1-a", "{}");
        bucket.mock.fail(CommandCode.SUBDOC_MULTI_LOOKUP, ErrorCode.EACCESS, -1);

        GatewayFixture.assertFails(feed, ServerException.Remedy.STOP, "Data DCP Reader");
    }

    @Test
    void aGatewaysVersionInAStoredBodyIsNoField() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("a", 1, "1-a", "{\"_cv\":\"18a0c0de00000000@c291cmNl\",\"n\":1}");

        assertThat(Copy.text(copy.drain(feed, 10).get(0))).isEqualTo("{\"n\":1,\"_id\":\"a\",\"_rev\":\"1-a\"}");
    }

    @Test
    void aRefusedQueryNamesTheRightsThatAreNeeded() {
        Feed feed = open("sg_allDocs_x1");
        bucket.mock.onQuery((request, response, context) -> HandlerUtil.makeResponse(
                response,
                "{\"errors\":[{\"code\":13014,\"msg\":\"User does not have credentials\"}],\"status\":\"fatal\"}",
                401));

        GatewayFixture.assertFails(feed, ServerException.Remedy.STOP, "system xattrs");
    }

    @Test
    void anIndexThatEndsBelowTheOffsetIsWarnedOfOnce() throws Exception {
        copy.position = Position.of("50");
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("a", 1, "1-a", "{\"n\":1}");

        copy.drain(feed, 10);
        copy.drain(feed, 10);

        assertThat(copy.warnings).singleElement().asString().contains("flushed or restored");
    }

    @Test
    void aPurgedDocumentLeavesAtTheNextPassUnlessTheBucketLooksFlushed() throws Exception {
        Feed feed = open("sg_allDocs_x1");
        bucket.commit("purged", 1, "1-p", "{}");
        bucket.commit("kept", 2, "1-a", "{}");
        bucket.commit("newest", 3, "1-n", "{}");
        copy.drain(feed, 10);
        bucket.purge("purged");
        bucket.purge("newest");
        copy.position = copy.position.with(ScheduledPasses.LAST, 0L);

        copy.drain(source.feed(MockCouchbase.BUCKET, copy.position), 10);
        assertThat(copy.position.has(Reconciliation.MARK)).isFalse();

        bucket.commit("later", 4, "1-l", "{}");
        copy.heal(source, MockCouchbase.BUCKET);
        source = null;
        assertThat(copy.revisions).containsOnlyKeys("kept", "later");
    }

    @Test
    void validateReportsPerKey() {
        bucket = new SyncedBucket("", Duration.ZERO);

        assertThat(ConnectorTest.problems(settings()))
                .containsOnlyKeys("couchbase.collections")
                .allSatisfy((key, message) -> assertThat(message).contains("no sg_allDocs index"));
        Map.of(
                        "couchbase.password",
                        "wrong",
                        "couchbase.collections",
                        "a`b",
                        "query.rescans",
                        "5s,soon",
                        "syncgateway.channels",
                        "red")
                .forEach((key, value) -> assertThat(ConnectorTest.problems(GatewayFixture.with(settings(), key, value)))
                        .containsOnlyKeys(key));
        assertThat(ConnectorTest.problems(GatewayFixture.with(settings(), "couchbase.collections", "app.users")))
                .containsOnlyKeys("couchbase.collections");
    }

    @AfterEach
    void close() {
        if (source != null) {
            source.close();
        }
        bucket.close();
    }

    private Feed open(String index) {
        bucket = new SyncedBucket(index, Duration.ZERO);
        AbstractConfig config = new AbstractConfig(SyncGatewaySourceConnector.definition(), settings(), false);
        source = new QuerySource(new QuerySettings(config), TaskAssignment.ALL, copy.messages);
        return source.feed(MockCouchbase.BUCKET, copy.position);
    }

    private Map<String, String> settings() {
        return GatewayFixture.with(new HashMap<>(bucket.mock.settings()), "feed", " Query");
    }
}
