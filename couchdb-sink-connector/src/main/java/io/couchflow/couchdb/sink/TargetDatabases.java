// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.sink;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.couchdb.connection.CouchDbConnectionSettings;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.Json;
import java.time.Duration;
import java.util.Optional;

/** Looks databases up, creates them, and remembers how they are replicated. Several threads share it. */
final class TargetDatabases {
    private final CouchDbConnection server;
    /** They expire because replicas can be added. */
    private final Cache<String, TargetDatabase> known = CacheBuilder.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(5))
            .build();

    TargetDatabases(CouchDbConnection server) {
        this.server = server;
    }

    static String missing(String name) {
        return "The database " + Json.quote(name) + " does not exist. Create it, or set "
                + CouchDbTopicSettings.CREATE_DATABASE + "=true.";
    }

    /** Empty if it does not exist, and is not to be created. */
    Optional<TargetDatabase> find(String name, boolean create) throws InterruptedException {
        TargetDatabase database = known.getIfPresent(name);
        if (database != null) {
            return Optional.of(database);
        }
        HttpReply reply = server.get(server.url(name));
        if (reply.lacksDatabase() && !create) {
            return Optional.empty();
        }
        if (reply.lacksDatabase()) {
            create(name);
            reply = server.get(server.url(name));
        }
        if (reply.isFromSyncGateway()) {
            throw ServerException.fatal(CouchDbConnectionSettings.URL + " names a Sync Gateway, not CouchDB.");
        }
        database = new TargetDatabase(
                server, name, TargetDatabase.successful(reply).tree());
        known.put(name, database);
        return Optional.of(database);
    }

    /** After a failure, which may be that the database was dropped. */
    void forget(String name) {
        known.invalidate(name);
    }

    private void create(String name) throws InterruptedException {
        HttpReply reply = server.put(server.url(name));
        if (reply.isDenied()) {
            throw ServerException.fatal(reply.describe() + " Only a server admin can create a database.");
        }
        // The last two say that another task was first.
        if (!reply.isOk() && reply.status() != 409 && reply.status() != 412) {
            throw CouchDbConnection.refusal(reply);
        }
    }
}
