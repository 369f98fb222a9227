// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.RetryRule;
import io.couchflow.json.Json;
import java.time.Instant;
import okhttp3.Headers;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * Sends the password with a request. A node that has yet to sync refuses a right password in the words for a wrong one,
 * but five wrong ones lock the user out. So until the password has been accepted, one thread at a time tries it, and four times at most.
 */
final class BasicLogin implements Login {
    private static final int IMMEDIATE_TRIES = 3;

    private final CouchDbConnectionSettings settings;
    private final HttpSettings http;
    private final HttpTransport transport;
    private final Headers password;

    private volatile boolean unconfirmed = true;
    private boolean hasWorked;
    private int refusals;
    /** Until {@link #blockedUntil}, requests fail with this, and do not try the password. */
    private @Nullable ServerException blockedBy;

    private Instant blockedUntil = Instant.MIN;

    BasicLogin(CouchDbConnectionSettings settings, HttpTransport transport) {
        this.settings = settings;
        this.http = settings.http().settings();
        this.transport = transport;
        this.password = Headers.of("Authorization", http.url().basicAuthorization());
    }

    @Override
    public HttpReply send(Exchange exchange) throws InterruptedException {
        while (true) {
            synchronized (this) {
                if (blockedBy != null && Instant.now().isBefore(blockedUntil)) {
                    throw blockedBy;
                }
                if (unconfirmed) {
                    HttpReply reply = exchange.with(password);
                    if (isRefused(reply)) {
                        continue;
                    }
                    if (reply.isOk()) {
                        unconfirmed = false;
                        hasWorked = true;
                        refusals = 0;
                        blockedBy = null;
                    }
                    return reply;
                }
            }
            HttpReply reply = exchange.with(password);
            if (!isRefused(reply)) {
                return reply;
            }
        }
    }

    /** What a node says of one database to someone who is not logged in. It does not count towards a lockout. */
    HttpReply askAnonymously() throws InterruptedException {
        Request request = new Request.Builder()
                .url(http.url().resolve(settings.database().orElse("_users")).build())
                .header("Accept", "application/json")
                .build();
        return transport.send(request, http.defaultLimits());
    }

    private boolean isRefused(HttpReply reply) throws InterruptedException {
        if (RetryRule.of(reply) != RetryRule.WRONG_PASSWORD) {
            return false;
        }
        unconfirmed = true;
        noteRefusal("CouchDB refused the name or the password of "
                + Json.quote(http.url().username()) + ": " + reply.describe());
        return true;
    }

    private synchronized void noteRefusal(String message) throws InterruptedException {
        if (blockedBy != null) {
            // Either the last try has failed, or a request that was already under way when tries were blocked.
            if (!Instant.now().isBefore(blockedUntil)) {
                block(ServerException.fatal(message), Instant.MAX);
            }
            return;
        }
        Nodes nodes = compareNodes();
        if (hasWorked && nodes == Nodes.DIFFER) {
            throw ServerException.retriable(message);
        }
        boolean mayBeOneNode = hasWorked || nodes != Nodes.AGREE;
        if (++refusals < IMMEDIATE_TRIES && mayBeOneNode) {
            return;
        }
        if (hasWorked) {
            block(ServerException.retriable(message), Instant.now().plus(settings.timeToSync()));
        } else {
            block(ServerException.fatal(message), Instant.MAX);
        }
    }

    private void block(ServerException failure, Instant until) {
        blockedBy = failure;
        blockedUntil = until;
    }

    private enum Nodes {
        AGREE,
        DIFFER,
        UNKNOWN
    }

    /** Whether some node has yet to sync. One that lacks the users lacks the databases too, which anyone may ask about. */
    private Nodes compareNodes() throws InterruptedException {
        try {
            transport.reconnect();
            HttpReply first = askAnonymously();
            // With require_valid_user, every node says only this.
            if (first.field("reason").startsWith("Authentication required")) {
                return Nodes.UNKNOWN;
            }
            for (int asks = 1; asks < DenialCheck.ASKS; asks++) {
                transport.reconnect();
                if (askAnonymously().lacksDatabase() != first.lacksDatabase()) {
                    return Nodes.DIFFER;
                }
            }
            return Nodes.AGREE;
        } catch (ServerException e) {
            return Nodes.UNKNOWN;
        } finally {
            transport.reconnect();
        }
    }
}
