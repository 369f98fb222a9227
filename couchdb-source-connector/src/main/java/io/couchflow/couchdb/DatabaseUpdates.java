// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Tree;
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

    private final Server server;
    private String since = "";
    private Instant nextTry = Instant.MIN;

    DatabaseUpdates(Server server) {
        this.server = server;
    }

    boolean isFollowed() {
        return !since.isEmpty();
    }

    /** Begins to follow it from now, if it is time for a try. */
    void tryToFollow() throws InterruptedException {
        if (Instant.now().isAfter(nextTry)) {
            List<Tree> unused = read(server.url("_db_updates").addQueryParameter("since", Seqs.NOW));
        }
    }

    /** Waits a while for events, each with a {@code db_name} and a {@code type}. */
    List<Tree> await() throws InterruptedException {
        return read(server.url("_db_updates")
                .addQueryParameter("feed", "longpoll")
                .addQueryParameter("timeout", server.longPollMillis())
                .addQueryParameter("since", since));
    }

    private List<Tree> read(HttpUrl.Builder url) throws InterruptedException {
        since = "";
        nextTry = Instant.now().plus(RETRY_INTERVAL);
        try {
            Reply reply = server.probe(url, null);
            if (reply.isOk()) {
                Tree updates = reply.tree();
                since = updates.text("last_seq");
                return updates.path("results").elements();
            }
        } catch (SourceException e) {
            if (!e.isRetriable()) {
                throw e;
            }
        }
        return List.of();
    }
}
