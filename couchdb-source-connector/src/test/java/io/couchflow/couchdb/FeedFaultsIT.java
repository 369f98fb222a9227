// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedFaultsIT {
    private static final Predicate<String> CHANGES =
            Pattern.compile("/_changes").asPredicate();

    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    @AutoClose
    private final Mirror mirror =
            Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.timeout", "2s", "batch.size", "7");

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"n\":{\"$gte\":0}}"})
    void losesNothingThroughFaultsUnderLiveWrites(String selector) {
        mirror.with("couchdb.selector", selector);
        database.put(docs(60, i -> "'n':" + i));
        AtomicInteger ticks = new AtomicInteger();
        List<Fault> faults = List.of(
                Fault.cut(150),
                Fault.stall(),
                Fault.reply(429, "{\"error\":\"too_many_requests\"}", Map.of()),
                Fault.reply(500, "{\"error\":\"badarg\",\"reason\":\"Basic " + couch.password() + "\"}", Map.of()),
                Fault.junk(),
                Fault.reply(200, "{\"results\":[]}", Map.of()),
                Fault.reply(200, "{\"results\":[{\"id\":\"d1\",\"doc\":null}],\"last_seq\":\"0\"}", Map.of()));
        CompletableFuture<Void> writes =
                CompletableFuture.runAsync(() -> RandomWrites.make(database, new Random(1), 100));
        for (Fault fault : faults) {
            int warned = mirror.warnings.size();
            proxy.inject(request -> request.contains("include_docs"), fault);
            mirror.readUntil(() -> {
                database.put(doc("tick", "'n':" + ticks.incrementAndGet()));
                return mirror.warnings.size() > warned;
            });
            JsonNode tick = database.documents().get("tick");
            mirror.readUntil(() -> tick.equals(mirror.documents().get("tick")));
        }
        writes.join();
        Map<String, JsonNode> expected = database.documents();
        mirror.readUntil(() -> mirror.documents().equals(expected));
        assertThat(mirror.tombstones()).allMatch(id -> id.startsWith("r"));
        assertThat(mirror.warnings).noneMatch(warning -> warning.contains(couch.password()));
    }

    @Test
    void aPageThatTheServerCannotSendInTimeShrinks() {
        database.put(docs(4, i -> ""));
        proxy.always(request -> request.contains("include_docs") && !request.matches(".*limit=1(&.*)?"), Fault.stall());
        mirror.with("couchdb.timeout", "300ms", "batch.size", "1000")
                .readUntil(() -> mirror.documents().size() == 2);
        assertThat(mirror.warnings).anyMatch(warning -> warning.contains("did not answer in time"));
    }

    @Test
    void recoversFromARestartOfTheServer() {
        try (CouchDb own = CouchDb.start();
                Mirror follower = new Mirror(own).with("couchdb.databases", "shop")) {
            Database shop = own.createDatabase("shop", 2);
            CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
                shop.put(docs(50, i -> "'round':1"));
                own.restart();
                RandomWrites.make(shop, new Random(1), 50);
            });
            follower.readUntil(writes::isDone);
            writes.join();
            Map<String, JsonNode> expected = shop.documents();
            follower.readUntil(() -> follower.documents().equals(expected));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"_session", "_all_dbs", "_changes"})
    void aProxysOwnNotFoundIsRetried(String endpoint) {
        database.put(doc("a", ""));
        proxy.inject(request -> request.contains(endpoint), Fault.reply(404, "404 page not found", Map.of()));
        assertThat(mirror.with("couchdb.databases.regex", database.name())
                        .catchUp()
                        .documents())
                .containsOnlyKeys("a");
        assertThat(mirror.warnings).isEmpty();
    }

    @Test
    void makesNoRequestBeforeRetryAfter() {
        proxy.inject(CHANGES, Fault.reply(429, "{}", Map.of("Retry-After", "3600")));
        mirror.readUntil(() -> !mirror.warnings.isEmpty());
        int requests = proxy.requests().size();
        await().during(Duration.ofSeconds(1)).until(() -> proxy.requests().size() == requests);
    }

    @Test
    void aServerThatStaysBrokenFailsAfterTheRetryTimeout() {
        proxy.always(CHANGES, Fault.reply(200, "<html>", Map.of()));
        assertThatThrownBy(mirror.with("retry.timeout", "1s")::catchUp)
                .hasMessageContainingAll("_changes", "is not valid JSON");
    }

    @Test
    void stoppingEndsAStalledRequest() {
        Set<Thread> others = feedThreads();
        proxy.always(CHANGES, Fault.stall());
        mirror.with("couchdb.timeout", "1h")
                .readUntil(() -> proxy.requests().stream().anyMatch(CHANGES));
        assertThat(others.containsAll(feedThreads())).isFalse();
        mirror.close();
        await().until(() -> others.containsAll(feedThreads()));
    }

    static Set<Thread> feedThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("couchflow-feed"))
                .collect(toSet());
    }
}
