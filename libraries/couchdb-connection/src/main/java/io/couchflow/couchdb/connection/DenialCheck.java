// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.RetryRule;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decides when to believe that a database is missing or forbidden. A node that was wiped or has just joined says so of
 * every database until it has synced. Several threads share it.
 */
final class DenialCheck {
    /** So many requests, each on a new connection, do not all reach the same node behind a balancer. */
    static final int ASKS = 8;

    private final Duration timeToSync;
    private final Runnable reconnect;
    private final Set<String> replicated = ConcurrentHashMap.newKeySet();
    /** When each path that is being refused was first refused. */
    private final Cache<String, Instant> refusedSince =
            CacheBuilder.newBuilder().maximumSize(10_000).build();

    interface Ask {
        HttpReply run() throws InterruptedException;
    }

    DenialCheck(Duration timeToSync, Runnable reconnect) {
        this.timeToSync = timeToSync;
        this.reconnect = reconnect;
    }

    /** Notes that a database has been seen on several nodes. */
    void markReplicated(String database) {
        replicated.add(database);
    }

    /** Asks until a node does not refuse. A refusal of a replicated database is retriable while a node may be syncing. */
    HttpReply confirm(String database, Ask ask) throws InterruptedException {
        HttpReply reply = ask.run();
        String path = reply.url().encodedPath();
        boolean firstRefusal = refusedSince.getIfPresent(path) == null;
        for (int asks = 1; firstRefusal && asks < ASKS && mayBeOneNode(reply); asks++) {
            reconnect.run();
            reply = ask.run();
        }
        if (!mayBeOneNode(reply)) {
            refusedSince.invalidate(path);
            return reply;
        }
        reconnect.run();
        Instant since = refusedSince.asMap().computeIfAbsent(path, first -> Instant.now());
        boolean mayBeSyncing = replicated.contains(database) && Instant.now().isBefore(since.plus(timeToSync));
        if (RetryRule.of(reply) == RetryRule.ASK_ANOTHER_NODE && mayBeSyncing) {
            throw ServerException.retriable(reply.describe() + " A node may have yet to sync.");
        }
        if (reply.lacksDatabase()) {
            replicated.remove(database);
        }
        return reply;
    }

    private static boolean mayBeOneNode(HttpReply reply) {
        RetryRule rule = RetryRule.of(reply);
        return rule == RetryRule.ASK_ANOTHER_NODE || rule == RetryRule.UNROUTED;
    }
}
