// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.RetryRule;
import io.couchflow.json.Json;
import java.time.Instant;
import okhttp3.Credentials;
import okhttp3.Headers;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * Sends the password with a request. A node that has yet to sync refuses a right password in the words for a wrong one,
 * but five wrong ones lock the user out. So a password in doubt is offered by one thread at a time, and four times at most.
 */
final class BasicLogin implements Login {
    private static final int PROMPT_OFFERS = 3;

    private final CouchDbSettings settings;
    private final HttpTransport transport;
    private final Headers password;

    private volatile boolean inDoubt = true;
    private boolean hasWorked;
    private int refusals;
    /** What requests get in place of an offer, until {@link #heldUntil}. */
    private @Nullable ServerException held;

    private Instant heldUntil = Instant.MIN;

    BasicLogin(CouchDbSettings settings, HttpTransport transport) {
        this.settings = settings;
        this.transport = transport;
        this.password = Headers.of("Authorization", Credentials.basic(settings.username(), settings.password(), UTF_8));
    }

    @Override
    public HttpReply send(Exchange exchange) throws InterruptedException {
        while (true) {
            synchronized (this) {
                if (held != null && Instant.now().isBefore(heldUntil)) {
                    throw held;
                }
                if (inDoubt) {
                    HttpReply reply = exchange.with(password);
                    if (isRefused(reply)) {
                        continue;
                    }
                    if (reply.isOk()) {
                        accepted();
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

    /** What a node says of one database to someone who is not logged in. It costs no offer. */
    HttpReply askAnonymously() throws InterruptedException {
        Request request = new Request.Builder()
                .url(settings.url()
                        .resolve(settings.databases().stream().findFirst().orElse("_users"))
                        .build())
                .header("Accept", "application/json")
                .build();
        return transport.send(request, settings.http().usualAllowance());
    }

    private void accepted() {
        inDoubt = false;
        hasWorked = true;
        refusals = 0;
        held = null;
    }

    private boolean isRefused(HttpReply reply) throws InterruptedException {
        if (RetryRule.of(reply) != RetryRule.WRONG_PASSWORD) {
            return false;
        }
        inDoubt = true;
        noteRefusal("CouchDB refused the name or the password of " + Json.quote(settings.username()) + ": "
                + reply.describe());
        return true;
    }

    private synchronized void noteRefusal(String message) throws InterruptedException {
        if (held != null) {
            // Either the last offer has failed, or a request that was under way when the password was held back.
            if (!Instant.now().isBefore(heldUntil)) {
                hold(ServerException.fatal(message), Instant.MAX);
            }
            return;
        }
        Nodes nodes = compareNodes();
        if (hasWorked && nodes == Nodes.DIFFER) {
            throw ServerException.retriable(message);
        }
        boolean mayBeOneNode = hasWorked || nodes != Nodes.AGREE;
        if (++refusals < PROMPT_OFFERS && mayBeOneNode) {
            return;
        }
        if (hasWorked) {
            hold(ServerException.retriable(message), Instant.now().plus(settings.timeToSync()));
        } else {
            hold(ServerException.fatal(message), Instant.MAX);
        }
    }

    private void hold(ServerException failure, Instant until) {
        held = failure;
        heldUntil = until;
    }

    private enum Nodes {
        AGREE,
        DIFFER,
        UNKNOWN
    }

    /** A node that lacks the users lacks the databases too. */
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
