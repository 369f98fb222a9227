// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import okhttp3.Headers;

/** Proves who is asking. Several threads share it. */
interface Login {
    /** One request, which may be sent several times. */
    interface Exchange {
        HttpReply with(Headers credentials) throws InterruptedException;
    }

    /** Logs in first if need be. */
    HttpReply send(Exchange exchange) throws InterruptedException;

    /** Makes sure that the next requests do not rest on a session that the server has stopped honouring. */
    default void distrustSession() throws InterruptedException {}

    static Login of(CouchDbConnectionSettings settings, HttpTransport transport) {
        String token = settings.secret(CouchDbConnectionSettings.BEARER_TOKEN);
        if (!token.isEmpty()) {
            return exchange -> exchange.with(bearer(token));
        }
        if (!settings.secret(CouchDbConnectionSettings.IAM_API_KEY).isEmpty()) {
            return new IamLogin(settings, transport);
        }
        HttpSettings http = settings.http().settings();
        if (http.url().username().isEmpty()) {
            return exchange -> exchange.with(Headers.of());
        }
        BasicLogin basic = new BasicLogin(settings, transport);
        return settings.config().getString(CouchDbConnectionSettings.AUTH).equalsIgnoreCase("basic")
                ? basic
                : new SessionLogin(http, transport, basic);
    }

    static Headers bearer(String token) {
        return Headers.of("Authorization", "Bearer " + token);
    }

    static void checkToken(String token) {
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("A token is one word of ASCII, without \"Bearer\" in front.");
        }
    }
}
