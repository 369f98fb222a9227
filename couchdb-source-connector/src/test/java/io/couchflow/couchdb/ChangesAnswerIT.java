// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.ChangePage;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One answer of the server gives several pages. */
class ChangesAnswerIT {
    private static final int LIMIT = 10_000;

    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase("answers-" + UUID.randomUUID(), 8);

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    private final Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url());

    @AutoClose
    private final CouchDbSource source = new CouchDbSource(
            new AbstractConfig(CouchDbSettings.definition(), mirror.settings(), false),
            TaskAssignment.ALL,
            new SourceMessages(warning -> {}, ""),
            names -> false);

    private Feed feedFrom(Position start) {
        return source.feed(database.name(), start);
    }

    private static List<String> ids(ChangePage page) {
        return page.changes().stream().map(Change::id).toList();
    }

    private static List<String> restOf(Feed feed) throws InterruptedException {
        List<String> ids = new ArrayList<>();
        ChangePage page;
        do {
            page = feed.next(LIMIT, false);
            ids.addAll(ids(page));
        } while (!page.caughtUp());
        return ids;
    }

    private long requestsForChanges() {
        return proxy.requests().stream()
                .filter(request -> request.contains("/_changes"))
                .count();
    }

    @Test
    void largeDocumentsAreAskedForOnceAndComeAPageEach() throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            database.put(doc("big" + i, "'s':'" + "x".repeat(6_000_000) + "'"));
        }
        Feed feed = feedFrom(Position.of("0"));
        assertThat(feed.next(LIMIT, false).changes()).hasSize(1);
        assertThat(restOf(feed)).hasSize(2);
        assertThat(requestsForChanges()).isOne();
    }

    @Test
    void aLongBacklogTakesFewerRequestsThanPagesAndNoPageIsOverTheLimit() throws InterruptedException {
        int limit = 80;
        database.put(docs(4000, i -> ""));
        Feed feed = feedFrom(Position.of("0"));
        List<String> ids = new ArrayList<>();
        int pages = 0;
        ChangePage page;
        do {
            page = feed.next(limit, false);
            assertThat(page.changes()).hasSizeLessThanOrEqualTo(limit);
            ids.addAll(ids(page));
            pages++;
        } while (!page.caughtUp());
        assertThat(ids).hasSize(4000).doesNotHaveDuplicates();
        assertThat(requestsForChanges()).isLessThan(pages / 2);
    }

    @Test
    void aPageFromTheMiddleEndsWhereARestartGetsExactlyTheRest() throws InterruptedException {
        database.put(docs(2500, i -> ""));
        Feed feed = feedFrom(Position.of("0"));
        ChangePage first = feed.next(LIMIT, false);
        assertThat(feed.isMidAnswer()).isTrue();
        assertThat(first.caughtUp()).isFalse();
        assertThat(first.pending()).isEqualTo(2500 - first.changes().size());

        List<String> rest = restOf(feed);
        assertThat(rest).hasSize(2500 - first.changes().size()).doesNotContainAnyElementsOf(ids(first));
        assertThat(restOf(feedFrom(first.to())).stream().sorted())
                .isEqualTo(rest.stream().sorted().toList());
    }

    @Test
    void anAnswerThatBreaksOffIsAskedForAgainFromItsLastPage() throws InterruptedException {
        database.put(docs(2500, i -> "'s':'" + "x".repeat(1000) + "'"));
        proxy.inject(request -> request.contains("/_changes"), Fault.cut(2_000_000));
        Feed feed = feedFrom(Position.of("0"));
        List<String> ids = new ArrayList<>(ids(feed.next(LIMIT, false)));
        assertThatThrownBy(() -> feed.next(LIMIT, false)).isInstanceOf(ServerException.class);
        assertThat(feed.isMidAnswer()).isFalse();
        ids.addAll(restOf(feed));
        assertThat(ids).hasSize(2500).doesNotHaveDuplicates();
    }

    @Test
    void aPurgeIsNoticedOnlyAfterTheAnswerThatStillHasItsDocument() throws InterruptedException {
        database.put(docs(2500, i -> ""));
        Feed feed = feedFrom(Position.of("0"));
        List<String> sent = ids(feed.next(LIMIT, false));
        String id = database.documents().keySet().stream()
                .filter(other -> !sent.contains(other))
                .findAny()
                .orElseThrow();
        String rev = database.documents().get(id).path("_rev").asText();
        couch.request("POST", database.path() + "/_purge", Map.of(id, List.of(rev)));

        ChangePage rest = feed.next(LIMIT, false);
        assertThat(ids(rest)).contains(id);
        assertThat(Purges.count(rest.to())).isZero();
        assertThat(Purges.count(feed.next(LIMIT, false).to())).isOne();
    }
}
