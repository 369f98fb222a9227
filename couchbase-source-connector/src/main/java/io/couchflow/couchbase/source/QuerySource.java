// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static java.util.Objects.requireNonNull;

import io.couchflow.couchbase.connection.Connection;
import io.couchflow.couchbase.connection.ConnectionSettings;
import io.couchflow.couchbase.connection.Keyspace;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.http.ConnectionValidator;
import io.couchflow.json.Json;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** The collections of one bucket that Sync Gateway writes to, read without the gateway. */
final class QuerySource extends PolledSource {
    private final QuerySettings settings;
    private final SourceMessages messages;

    private final Connection connection;

    /** Connects in the background. */
    QuerySource(QuerySettings settings, TaskAssignment assignment, SourceMessages messages) {
        super(
                () -> assignment.of(List.copyOf(settings.keyspaces().keySet())),
                settings::check,
                settings.pollInterval());
        this.settings = settings;
        this.messages = messages;
        this.connection = Connection.open(settings.connection());
    }

    /** Connects, and reports each problem with the name of the setting that causes it. */
    static void check(AbstractConfig config, BiConsumer<String, String> problems) {
        QuerySettings settings = new QuerySettings(config);
        ConnectionValidator validator = new ConnectionValidator(problems);
        settings.check(validator);
        if (validator.any()) {
            return;
        }
        Connection.check(settings.connection(), validator, connection -> {
            for (Keyspace keyspace : settings.keyspaces().values()) {
                connection.reach(keyspace, ConnectionSettings.BUCKET, QuerySettings.COLLECTIONS);
                SequenceIndex index = new AllDocsIndex(connection, keyspace, 1);
                validator.attempt(QuerySettings.COLLECTIONS, () -> index.fetch(index.scan(0, SequenceIndex.END, 1), 0));
            }
        });
    }

    /** Throws a {@link ServerException} unless the collection's feed can resume there. */
    static void checkPosition(AbstractConfig config, String name, Position position) {
        Set<String> names = new QuerySettings(config).keyspaces().keySet();
        if (!names.contains(name)) {
            throw ServerException.fatal(Json.quote(name) + " is not among the followed collections, " + names + ".");
        }
        SequenceToken.parse(position.seq());
    }

    @Override
    public Feed feed(String name, @Nullable Position stored) {
        // An offset of the REST feed covers only the documents that its user and its channels saw.
        Position start =
                stored == null || stored.has(GatewayMarks.CHANNELS) ? Position.of(SequenceToken.BEGINNING) : stored;
        IndexFeed feed = feed(name, index(name), start, settings.rescans());
        // A flushed bucket must not empty its copy.
        return new ScheduledPasses(
                feed,
                stored,
                settings.passInterval(),
                InstantSource.system(),
                () -> feed.endsEarly() ? null : Reconciliation.GONE);
    }

    @Override
    public Listing listing(String name) {
        Position start = Position.of(SequenceToken.BEGINNING);
        return new IndexListing(
                index(name),
                bodies -> new ScheduledPasses(
                        bodies
                                ? feed(name, index(name), start, settings.rescans())
                                : feed(name, index(name).withoutBodies(), start, List.of()),
                        null,
                        settings.passInterval(),
                        InstantSource.system(),
                        () -> null));
    }

    private IndexFeed feed(String name, SequenceIndex index, Position start, List<Duration> rescans) {
        return new IndexFeed(
                name,
                index,
                QueryPosition.of(start, rescans),
                settings.pollInterval(),
                InstantSource.system(),
                messages);
    }

    @Override
    public Lag lag(String name, @Nullable Position stored) throws InterruptedException {
        long after = stored == null ? 0 : SequenceToken.parse(stored.seq()).seq();
        List<SequenceIndex.Entry> waiting = index(name).scan(after, SequenceIndex.END, MAX_COUNTED);
        return Lag.ofPage(
                waiting.size(),
                MAX_COUNTED,
                waiting.isEmpty() ? 0 : waiting.get(waiting.size() - 1).seq());
    }

    private SequenceIndex index(String name) {
        return new AllDocsIndex(connection, requireNonNull(settings.keyspaces().get(name)), settings.concurrency());
    }

    @Override
    public void close() {
        connection.close();
    }
}
