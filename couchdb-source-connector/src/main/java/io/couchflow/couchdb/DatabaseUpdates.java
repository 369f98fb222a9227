// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.couchdb.connection.CouchDbConnection;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.json.JsonTree;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import okhttp3.HttpUrl;

/**
 * The server's {@code _db_updates}. It needs an admin and the database {@code _global_changes}. It is only a shortcut, so
 * after any failure it is done without for a while.
 */
final class DatabaseUpdates {
    static final Duration RETRY_INTERVAL = Duration.ofMinutes(5);

    private final CouchDbConnection server;
    private String since = "";
    private Instant nextTry = Instant.MIN;

    DatabaseUpdates(CouchDbConnection server) {
        this.server = server;
    }

    boolean isFollowed() {
        return !since.isEmpty();
    }

    /** Begins to follow it from now, if it is time for a try. */
    void tryToFollow() throws InterruptedException {
        if (Instant.now().isAfter(nextTry)) {
            List<JsonTree> unused = read(server.url("_db_updates").addQueryParameter("since", Seqs.NOW));
        }
    }

    /** Waits a while for events, each with a {@code db_name} and a {@code type}. */
    List<JsonTree> await() throws InterruptedException {
        return read(server.url("_db_updates")
                .addQueryParameter("feed", "longpoll")
                .addQueryParameter("timeout", server.longPollMillis())
                .addQueryParameter("since", since));
    }

    private List<JsonTree> read(HttpUrl.Builder url) throws InterruptedException {
        since = "";
        nextTry = Instant.now().plus(RETRY_INTERVAL);
        try {
            HttpReply reply = server.probe(url, null);
            if (reply.isOk()) {
                JsonTree updates = reply.tree();
                since = updates.text("last_seq");
                return updates.path("results").elements();
            }
        } catch (ServerException e) {
            if (!e.isRetriable()) {
                throw e;
            }
        }
        return List.of();
    }
}
