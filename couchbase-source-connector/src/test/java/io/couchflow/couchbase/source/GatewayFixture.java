// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Change;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.Source;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.SyncGateway;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;

/** A database on the real gateway if there is one, and otherwise on the fake, with ways to follow it. */
abstract class GatewayFixture {
    final SyncGateway gateway = gateway();

    @AutoClose
    final GatewayDatabase db = gateway.createDatabase();

    final Copy copy = new Copy();

    private final List<Source> sources = new ArrayList<>();

    SyncGateway gateway() {
        return SyncGateway.shared();
    }

    Map<String, String> asAdmin(String channels) {
        return new HashMap<>(Map.of(
                "syncgateway.url", gateway.adminUrl(),
                "syncgateway.keyspaces", db.name(),
                "syncgateway.channels", channels));
    }

    Map<String, String> asUser(String channels) {
        Map<String, String> settings = asAdmin(channels);
        settings.put("syncgateway.url", gateway.url());
        settings.put("syncgateway.username", GatewayDatabase.USER);
        settings.put("syncgateway.password", GatewayDatabase.PASSWORD);
        return settings;
    }

    static Map<String, String> with(Map<String, String> settings, String name, String value) {
        settings.put(name, value);
        return settings;
    }

    /** A new feed, which resumes from the copy's position. */
    Feed open(Map<String, String> settings) {
        return source(settings).feed(settings.get("syncgateway.keyspaces"), copy.position);
    }

    private Source source(Map<String, String> settings) {
        Source source = new GatewaySource(
                new GatewaySettings(new AbstractConfig(GatewaySettings.definition(), settings, false)),
                TaskAssignment.ALL,
                copy.messages);
        sources.add(source);
        return source;
    }

    /** Drains the feed, and runs any pass that it calls for. */
    List<Change> heal(Map<String, String> settings) throws InterruptedException {
        return copy.heal(source(settings), settings.get("syncgateway.keyspaces"));
    }

    boolean passIsDue() {
        return copy.position.has(Reconciliation.MARK);
    }

    List<Change> drain(Map<String, String> settings) throws InterruptedException {
        return copy.drain(open(settings), 1000);
    }

    /** As if the task were killed after every row. */
    List<Change> drainRowByRow(Map<String, String> settings) throws InterruptedException {
        Feed restarting = (limit, wait) -> {
            closeSources();
            return open(settings).next(limit, wait);
        };
        return copy.drain(restarting, 1);
    }

    static void assertFails(Feed feed, ServerException.Remedy remedy, String... words) {
        assertThatThrownBy(() -> feed.next(1000, false))
                .isInstanceOfSatisfying(
                        ServerException.class, e -> assertThat(e.remedy()).isEqualTo(remedy))
                .hasMessageContainingAll(words);
    }

    @AfterEach
    void closeSources() {
        sources.forEach(Source::close);
        sources.clear();
    }
}
