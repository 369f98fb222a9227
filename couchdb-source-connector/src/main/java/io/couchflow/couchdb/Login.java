// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.Transport;
import okhttp3.Credentials;
import org.jspecify.annotations.Nullable;

/** Proves who is asking. Several threads share it. */
interface Login {
    /** One header of a request. */
    record Proof(String header, String value) {
        @Override
        public String toString() {
            return header;
        }
    }

    /** Logs in first if need be. Null for an anonymous request. */
    @Nullable
    Proof proof() throws InterruptedException;

    /** Hears that the server refused a proof, and says whether another can be had. */
    default boolean renew(Proof refused) {
        return false;
    }

    /** Takes a fresher proof from an answer that has one. */
    default void notice(Reply reply) {}

    static Login of(CouchDbSettings settings, Transport transport) {
        String token = settings.secret(CouchDbSettings.BEARER_TOKEN);
        if (!token.isEmpty()) {
            return () -> new Proof("Authorization", "Bearer " + token);
        }
        if (!settings.secret(CouchDbSettings.IAM_API_KEY).isEmpty()) {
            return new IamLogin(settings, transport);
        }
        if (settings.username().isEmpty()) {
            return () -> null;
        }
        Proof basic = new Proof("Authorization", Credentials.basic(settings.username(), settings.password(), UTF_8));
        return settings.text(CouchDbSettings.AUTH).equalsIgnoreCase("basic")
                ? () -> basic
                : new SessionLogin(settings, transport, basic);
    }

    static void checkToken(String token) {
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("A token is one word of ASCII, without \"Bearer\" in front.");
        }
    }
}
