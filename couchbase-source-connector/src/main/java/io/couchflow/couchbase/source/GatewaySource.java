// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Position;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The keyspaces of one Sync Gateway, by REST. The connector and the command line both read through this. */
public final class GatewaySource extends PolledSource {
    /** For a task with too many keyspaces to give each a long poll. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    private final GatewaySettings settings;
    private final SourceMessages messages;
    private final GatewayClient gateway;

    /** Makes no request yet. The config's definition includes {@link GatewaySettings#definition}. */
    public GatewaySource(AbstractConfig config, TaskAssignment assignment, SourceMessages messages) {
        super(assignment.of(new GatewaySettings(config).keyspaces()), POLL_INTERVAL);
        this.settings = new GatewaySettings(config);
        settings.check((name, message) -> {
            throw new ConfigException(message);
        });
        this.messages = messages;
        this.gateway = new GatewayClient(settings.http());
    }

    /** Connects, and reports each problem with the name of the setting that causes it. */
    public static void check(AbstractConfig config, BiConsumer<String, String> problems) {
        new GatewayValidator(new GatewaySettings(config).withShortTimeout(), new ConnectionValidator(problems)).run();
    }

    /** Throws a {@link ServerException} unless the keyspace's feed can resume there. */
    static void checkPosition(AbstractConfig config, String name, Position position) throws InterruptedException {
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
        }
    }

    @Override
    public Feed feed(String keyspace, @Nullable Position stored) {
        return new KeyspaceFeed(new RemoteKeyspace(gateway, keyspace, settings.channels()), messages, stored);
    }

    @Override
    public Lag lag(String name, @Nullable Position stored) throws InterruptedException {
        RemoteKeyspace keyspace = new RemoteKeyspace(gateway, name, settings.channels());
        String since = stored == null ? SequenceToken.BEGINNING : stored.seq();
        ChangeRows page = keyspace.changes(keyspace.changesUrl(since, MAX_COUNTED), gateway.settings.defaultLimits());
        return Lag.ofPage(page.rows.size(), MAX_COUNTED);
    }

    @Override
    public void close() {
        gateway.close();
    }
}
