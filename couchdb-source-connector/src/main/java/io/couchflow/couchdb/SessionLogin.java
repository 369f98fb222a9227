// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Transport;
import io.couchflow.tables.Json;
import java.time.Instant;
import java.util.Optional;
import okhttp3.Cookie;
import okhttp3.FormBody;
import okhttp3.Request;

/** A cookie from {@code _session}. It spares the server hashing the password for every request. */
final class SessionLogin extends LapsingLogin {
    private final CouchDbSettings settings;
    private final Transport transport;
    private final Proof basic;

    SessionLogin(CouchDbSettings settings, Transport transport, Proof basic) {
        this.settings = settings;
        this.transport = transport;
        this.basic = basic;
    }

    @Override
    void logIn() throws InterruptedException {
        Request request = new Request.Builder()
                .url(settings.url().resolve("_session").build())
                // With require_valid_user, older servers want it even here.
                .header(basic.header(), basic.value())
                .post(new FormBody.Builder()
                        .add("name", settings.username())
                        .add("password", settings.password())
                        .build())
                .build();
        Reply reply = transport.send(request, new Allowance(settings.timeout(), Allowance.MAX_BYTES));
        if (reply.status() == 401 || reply.status() == 403) {
            throw SourceException.fatal("CouchDB refused the name or the password of " + Json.quote(settings.username())
                    + ": " + reply.describe());
        }
        Server.retryIfUnrouted(reply);
        if (!reply.isOk()) {
            throw SourceException.fatal("There is no CouchDB login: " + reply.describe() + " " + CouchDbSettings.URL
                    + " is the server's address, without a database.");
        }
        // A proxy may strip cookies. The password was right, so it can be sent each time.
        keep(cookie(reply).orElse(basic), Instant.MAX);
    }

    @Override
    public void notice(Reply reply) {
        cookie(reply).ifPresent(fresh -> keep(fresh, Instant.MAX));
    }

    private static Optional<Proof> cookie(Reply reply) {
        return Cookie.parseAll(reply.url(), reply.headers()).stream()
                .filter(cookie ->
                        cookie.name().equals("AuthSession") && !cookie.value().isEmpty())
                .findFirst()
                .map(cookie -> new Proof("Cookie", "AuthSession=" + cookie.value()));
    }
}
