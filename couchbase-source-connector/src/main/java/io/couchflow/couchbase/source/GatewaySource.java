// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.errors.ServerException;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.feed.changes.ChangeRows;
import io.couchflow.json.Json;
import java.time.Duration;
import java.time.InstantSource;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** The keyspaces of one Sync Gateway, by REST. The connector and the command line both read through this. */
final class GatewaySource extends PolledSource {
    /** For a task with too many keyspaces to give each a long poll. */
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    private final GatewaySettings settings;
    private final SourceMessages messages;
    private final GatewayClient gateway;

    /** Makes no request yet. */
    GatewaySource(GatewaySettings settings, TaskAssignment assignment, SourceMessages messages) {
        super(() -> assignment.of(settings.keyspaces()), settings::check, POLL_INTERVAL);
        this.settings = settings;
        this.messages = messages;
        this.gateway = new GatewayClient(settings.http());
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
        Feed feed =
                new KeyspaceFeed(new RemoteKeyspace(gateway, keyspace, settings.channels()), messages, stored, true);
        return new ScheduledPasses(
                feed, stored, settings.passInterval(), InstantSource.system(), () -> Reconciliation.DIFFERENCES);
    }

    @Override
    public Listing listing(String keyspace) {
        return new KeyspaceListing(
                () -> new RemoteKeyspace(gateway, keyspace, settings.channels()), settings.passInterval(), messages);
    }

    @Override
    public Lag lag(String name, @Nullable Position stored) throws InterruptedException {
        RemoteKeyspace keyspace = new RemoteKeyspace(gateway, name, settings.channels());
        String since = stored == null ? SequenceToken.BEGINNING : stored.seq();
        ChangeRows page = keyspace.changes(keyspace.changesUrl(since, MAX_COUNTED), gateway.settings.defaultLimits());
        return Lag.ofPage(
                page.rows.size(), MAX_COUNTED, Position.of(page.lastSeq).number());
    }

    @Override
    public void close() {
        gateway.close();
    }
}
