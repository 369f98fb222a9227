// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The keyspaces of one Sync Gateway, by REST. The connector and the command line both read through this. */
public final class GatewaySource implements Source {
    /** For a task with too many keyspaces to give each a long poll. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    /** Sequences have gaps, so a lag is counted row by row, up to here. */
    static final int MAX_COUNTED = 10_000;

    private final GatewaySettings settings;
    private final SourceMessages reporting;
    private final GatewayClient gateway;
    private final PeriodicPoll rounds;

    /** Makes no request yet. The config's definition includes {@link GatewaySettings#definition}. */
    public GatewaySource(AbstractConfig config, TaskAssignment share, SourceMessages reporting) {
        this.settings = new GatewaySettings(config);
        settings.check((name, message) -> {
            throw new ConfigException(message);
        });
        this.reporting = reporting;
        this.gateway = new GatewayClient(settings.http());
        this.rounds = new PeriodicPoll(share.of(settings.keyspaces()), POLL_INTERVAL);
    }

    /** Connects, and reports each problem with the name of the setting that causes it. */
    public static void check(AbstractConfig config, BiConsumer<String, String> problems) {
        new GatewayValidator(new GatewaySettings(config).withShortTimeout(), new ConnectionValidator(problems)).run();
    }

    /** Throws a {@link ServerException} unless the keyspace's feed can resume there. */
    static void checkPosition(AbstractConfig config, String name, Position position) {
        SequenceToken token = SequenceToken.parse(position.seq());
        GatewaySettings settings = new GatewaySettings(config).withShortTimeout();
        if (!settings.keyspaces().contains(name)) {
            throw ServerException.fatal(Json.quote(name) + " is not in " + GatewaySettings.KEYSPACES + ".");
        }
        try (GatewayClient gateway = new GatewayClient(settings.http())) {
            RemoteKeyspace keyspace = new RemoteKeyspace(gateway, name, settings.channels());
            FeedHead head = FeedHead.of(keyspace);
            if (head.isBelow(token, keyspace)) {
                throw ServerException.fatal("The database of " + keyspace + " is only at " + head.seq() + ".");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ServerException.fatal("The check was interrupted.");
        }
    }

    @Override
    public Set<String> awaitChanged() throws InterruptedException {
        return rounds.awaitNext();
    }

    @Override
    public boolean hasForgotten(String name) {
        return false;
    }

    @Override
    public Feed feed(String keyspace, @Nullable Position stored) {
        return new KeyspaceFeed(new RemoteKeyspace(gateway, keyspace, settings.channels()), reporting, stored);
    }

    @Override
    public Lag lag(String name, @Nullable Position stored) throws InterruptedException {
        RemoteKeyspace keyspace = new RemoteKeyspace(gateway, name, settings.channels());
        String since = stored == null ? SequenceToken.BEGINNING : stored.seq();
        ChangeRows page = keyspace.changes(keyspace.changesUrl(since, MAX_COUNTED), gateway.settings.defaultLimits());
        return Lag.ofPage(page.rows.size(), MAX_COUNTED);
    }

    @Override
    public Position now(String name) {
        throw ServerException.fatal("This source cannot start from now.");
    }

    @Override
    public void close() {
        gateway.close();
    }
}
