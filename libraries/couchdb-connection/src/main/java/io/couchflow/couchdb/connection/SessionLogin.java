// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import okhttp3.Cookie;
import okhttp3.FormBody;
import okhttp3.Headers;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/**
 * A cookie from {@code _session}. It spares the server hashing the password for every request. Where there is none to be
 * had, or it is not enough, the password goes with each request.
 */
final class SessionLogin implements Login {
    private static final Duration LOGIN_INTERVAL = Duration.ofMinutes(10);
    private static final Duration RENEWAL_INTERVAL = Duration.ofMinutes(1);

    private final HttpSettings http;
    private final HttpTransport transport;
    private final BasicLogin basic;

    private volatile @Nullable String cookie;
    /** Set once a gateway has wanted the password, or a node with another secret or salt has. */
    private volatile boolean needsPassword;

    private Instant nextLogin = Instant.MIN;
    /** Why there is no cookie, if that may pass. */
    private volatile @Nullable ServerException outage;

    SessionLogin(HttpSettings http, HttpTransport transport, BasicLogin basic) {
        this.http = http;
        this.transport = transport;
        this.basic = basic;
    }

    @Override
    public HttpReply send(Exchange exchange) throws InterruptedException {
        String used = cookie(null);
        HttpReply reply = send(exchange, used, needsPassword);
        // CouchDB takes a cookie that has lapsed, or that another node signed, for no login.
        if (reply.isDenied() && used != null) {
            String renewed = cookie(used);
            reply = used.equals(renewed) ? reply : send(exchange, renewed, needsPassword);
            used = renewed;
        }
        if (reply.isDenied() && used != null && !needsPassword) {
            reply = send(exchange, used, true);
            needsPassword |= !reply.isDenied();
        }
        return reply;
    }

    @Override
    public void distrustSession() throws InterruptedException {
        // A node with another secret refuses even a new cookie, and takes the password beside it.
        needsPassword |= cookie(cookie) != null;
    }

    private HttpReply send(Exchange exchange, @Nullable String session, boolean withPassword)
            throws InterruptedException {
        if (session == null) {
            return sendWithoutCookie(exchange);
        }
        Headers credentials = Headers.of("Cookie", "AuthSession=" + session);
        HttpReply reply = withPassword
                ? basic.send(password ->
                        exchange.with(password.newBuilder().addAll(credentials).build()))
                : exchange.with(credentials);
        takeCookie(reply);
        return reply;
    }

    private HttpReply sendWithoutCookie(Exchange exchange) throws InterruptedException {
        ServerException failedLogin = outage;
        HttpReply reply = basic.send(exchange);
        if (failedLogin != null) {
            if (reply.status() == 401 && !needsPassword) {
                // The server may take nothing but cookies.
                throw failedLogin;
            }
            postponeLogin(Instant.now().plus(LOGIN_INTERVAL));
        }
        needsPassword |= reply.isOk();
        return reply;
    }

    private synchronized @Nullable String cookie(@Nullable String refused) throws InterruptedException {
        if (Objects.equals(cookie, refused) && Instant.now().isAfter(nextLogin)) {
            cookie = null;
            // A cookie that is refused this soon after a renewal has not expired, so another would not help.
            postponeLogin(refused == null ? nextLogin : Instant.now().plus(RENEWAL_INTERVAL));
            try {
                logIn();
                // The password may have been needed only for want of a cookie.
                needsPassword &= refused != null || cookie == null;
            } catch (ServerException e) {
                if (!e.isRetriable() || e.isUnreachable()) {
                    throw e;
                }
                outage = e;
            }
        }
        return cookie;
    }

    private void logIn() throws InterruptedException {
        if (hasGatewayLogin()) {
            postponeLogin(Instant.MAX);
            return;
        }
        Request.Builder request = new Request.Builder()
                .url(http.url().resolve("_session").build())
                .post(new FormBody.Builder()
                        .add("name", http.url().username())
                        .add("password", http.url().password())
                        .build());
        // With require_valid_user, older servers want the header even here.
        HttpReply reply =
                basic.send(password -> transport.send(request.headers(password).build(), http.defaultLimits()));
        takeCookie(reply);
        if (cookie == null) {
            postponeLogin(reply.isDenied() ? Instant.MAX : Instant.now().plus(LOGIN_INTERVAL));
        }
    }

    /**
     * Whether something in front of CouchDB turns strangers away. The password may then be that gateway's alone, and
     * CouchDB would count it against its own user of that name.
     */
    private boolean hasGatewayLogin() throws InterruptedException {
        HttpReply anonymous = basic.askAnonymously();
        boolean fromCouchDb = anonymous.headers().get("X-Couch-Request-ID") != null
                || anonymous.field("reason").matches("(You are not|Authentication required\\.).*");
        return !fromCouchDb && (anonymous.isDenied() || anonymous.status() / 100 == 3);
    }

    private synchronized void postponeLogin(Instant until) {
        nextLogin = until;
        outage = null;
    }

    /** Its path and domain are ignored, since a proxy may not have rewritten them. */
    private void takeCookie(HttpReply reply) {
        for (String header : reply.headers().values("Set-Cookie")) {
            Cookie fresh = Cookie.parse(reply.url(), header.replaceFirst(";.*", ""));
            if (fresh != null
                    && fresh.name().equals("AuthSession")
                    && !fresh.value().isEmpty()) {
                cookie = fresh.value();
            }
        }
    }
}
