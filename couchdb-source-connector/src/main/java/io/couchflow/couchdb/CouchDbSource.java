// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import com.google.common.base.Suppliers;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.view.MapFunctions;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.Feed;
import io.couchflow.feed.Lag;
import io.couchflow.feed.Listing;
import io.couchflow.feed.Position;
import io.couchflow.feed.Source;
import io.couchflow.feed.SourceMessages;
import io.couchflow.feed.TaskAssignment;
import io.couchflow.json.Json;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The databases of one CouchDB or Cloudant server. The connector and the command line both read through this. */
final class CouchDbSource implements Source {
    private final CouchDbSettings settings;
    private final SourceMessages messages;
    private final CouchDbConnection server;
    private final DatabaseWatch watch;
    private final MapFunctions functions = new MapFunctions();
    private final Supplier<Boolean> hasRunBefore;

    /** Makes no request yet. The predicate tells whether any of some databases has a stored position. */
    CouchDbSource(
            AbstractConfig config,
            TaskAssignment assignment,
            SourceMessages messages,
            Predicate<Set<String>> anyStored) {
        this.settings = new CouchDbSettings(config);
        settings.check((name, message) -> {
            throw new ConfigException(message);
        });
        this.messages = messages;
        this.server = new CouchDbConnection(settings.connection());
        DatabaseWatch found = new DatabaseWatch(server, settings, assignment);
        this.watch = found;
        this.hasRunBefore = Suppliers.memoize(() -> anyStored.test(found.matchedAtStart()));
    }

    /** Connects, and reports each problem with the name of the setting that causes it. */
    static void check(AbstractConfig config, BiConsumer<String, String> problems) {
        new CouchDbValidator(new CouchDbSettings(withShortTimeout(config)), problems).run();
    }

    /** Throws a {@link ServerException} unless the server takes the position. */
    static void checkPosition(AbstractConfig config, String database, Position position) throws InterruptedException {
        if (!Seqs.isSeq(position.seq())) {
            throw ServerException.fatal(Json.quote(position.seq()) + " is not a seq. Give \"0\", or a whole seq as"
                    + " CouchDB wrote it, such as the database's update_seq.");
        }
        CouchDbSettings settings = new CouchDbSettings(withShortTimeout(config));
        try (CouchDbConnection server = new CouchDbConnection(settings.connection())) {
            new ChangesRequests(new RemoteDatabase(server, database)).first(position.seq());
        }
    }

    static AbstractConfig withShortTimeout(AbstractConfig config) {
        return new CouchDbSettings(config).connection().http().withShortTimeout(CouchDbSettings.definition());
    }

    @Override
    public Set<String> awaitChanged() throws InterruptedException {
        return watch.awaitChanged();
    }

    @Override
    public boolean hasForgotten(String database) {
        return watch.hasForgotten(database);
    }

    @Override
    public Feed feed(String database, @Nullable Position stored) {
        if (stored != null && ShardCounters.namesSeveralNodes(stored.seq())) {
            server.markReplicated(database);
        }
        RemoteDatabase remote = new RemoteDatabase(server, database);
        return new DatabaseFeed(
                remote,
                settings,
                new SelectedChanges(remote, settings, Selection.of(remote, settings, functions), true),
                messages,
                stored != null ? stored : Position.of(start(database)),
                stored != null || !watch.isListed(database),
                info -> watch.seen(database, info));
    }

    @Override
    public Listing listing(String database) {
        return new DatabaseListing(new RemoteDatabase(server, database), settings, functions, messages);
    }

    /** Changes that a selection will leave out count too. */
    @Override
    public Lag lag(String database, @Nullable Position stored) throws InterruptedException {
        RemoteDatabase remote = new RemoteDatabase(server, database);
        try {
            DatabaseInfo info = remote.info();
            long end = Seqs.counter(info.updateSeq());
            if (stored != null) {
                Optional<String> restore = new RestoreDetector(remote).findSign(stored, info, false);
                if (restore.isPresent()) {
                    throw new ServerException(
                            ServerException.Remedy.SET_ASIDE, "The database " + remote + " " + restore.get() + ".");
                }
                if (info.copies() == 1 && Seqs.counter(stored.seq()) == end) {
                    return Lag.exactly(0);
                }
            }
            ChangesRequests.Page page =
                    new ChangesRequests(remote).first(stored != null ? stored.seq() : start(database));
            return Lag.upTo(page.rows().size() + page.pending(), end);
        } catch (ServerException e) {
            if (e.remedy() != ServerException.Remedy.SET_ASIDE) {
                throw e;
            }
            HttpUrl url = remote.url().build();
            throw new ServerException(
                    e.remedy(), e.getMessage() + " Its server is " + url.host() + ":" + url.port() + ".");
        }
    }

    @Override
    public Position now(String database) throws InterruptedException {
        DatabaseInfo info = new RemoteDatabase(server, database).info();
        return Purges.counted(Position.of(info.updateSeq()), info).with(CouchDbMarks.INSTANCE, info.instance());
    }

    /** A database that has appeared since the connector's first start is read whole: "now" would skip its documents. */
    private String start(String database) {
        boolean fromNow =
                settings.since().equals(Seqs.NOW) && watch.matchedAtStart().contains(database) && !hasRunBefore.get();
        return fromNow || watch.isListed(database) ? settings.since() : Seqs.BEGINNING;
    }

    @Override
    public void close() {
        server.close();
        functions.close();
    }
}
