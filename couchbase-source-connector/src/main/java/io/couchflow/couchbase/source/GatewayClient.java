// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import io.couchflow.http.HttpConfig;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.RequestLimits;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** One port of a Sync Gateway, with a login. Several threads share it. */
final class GatewayClient implements AutoCloseable {
    private static final MediaType JSON = MediaType.get("application/json");

    final HttpSettings settings;

    final HttpTransport transport;

    GatewayClient(HttpConfig config) {
        this.settings = config.settings();

        this.transport = new HttpTransport(settings, false);
    }

    HttpUrl.Builder url(String... segments) {
        return settings.url().resolve(segments);
    }

    HttpReply get(HttpUrl.Builder target) throws InterruptedException {
        return send(target, null, settings.defaultLimits());
    }

    /** A POST if there is a body. */
    HttpReply send(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits limits) throws InterruptedException {
        Request.Builder request = new Request.Builder().url(target.build());
        // The admin port has no sessions, and both ports remember a password that they have checked.
        if (!settings.url().username().isEmpty()) {
            request.header("Authorization", settings.url().basicAuthorization());
        }
        if (body != null) {
            request.post(RequestBody.create(body, JSON));
        }
        return transport.send(request.build(), limits);
    }

    /** Says what a refusal means, and what to do about it. */
    static String explain(HttpReply refusal) {
        String advice = switch (refusal.status()) {
            case 401 -> " Check the user's name and password, and the database's name: a missing one is refused alike.";
            case 403 -> " Check the database's name, and the user's right to read it.";
            case 404 -> " Check " + GatewaySettings.KEYSPACES + ". A named collection is db.scope.collection.";
            case 301, 302, 303, 307, 308 -> " Set " + GatewaySettings.URL + " to the address that it redirects to.";
            default -> "";
        };
        return refusal.describe() + advice;
    }

    @Override
    public void close() {
        transport.close();
    }
}
