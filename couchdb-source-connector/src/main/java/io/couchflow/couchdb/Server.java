// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.feed.SourceException;
import io.couchflow.feed.http.Allowance;
import io.couchflow.feed.http.Reply;
import io.couchflow.feed.http.ServerUrl;
import io.couchflow.feed.http.Transport;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** A CouchDB server, with a login. Several threads share it. */
final class Server implements AutoCloseable {
    private static final MediaType JSON = MediaType.get("application/json");

    private final ServerUrl url;
    private final Transport transport;
    private final Login login;
    private final Allowance usual;
    private final String longPollMillis;

    Server(CouchDbSettings settings) {
        this.url = settings.url();
        this.transport = new Transport(
                settings.http(), !settings.secret(CouchDbSettings.IAM_API_KEY).isEmpty());
        this.login = Login.of(settings, transport);
        this.usual = settings.http().usualAllowance();
        this.longPollMillis = settings.http().longPollMillis();
    }

    HttpUrl.Builder url(String... segments) {
        return url.resolve(segments);
    }

    Allowance usualAllowance() {
        return usual;
    }

    String longPollMillis() {
        return longPollMillis;
    }

    Reply anonymousGet(HttpUrl.Builder target) throws InterruptedException {
        return transport.send(request(target.build(), null, null), usual);
    }

    Reply get(HttpUrl.Builder target) throws InterruptedException {
        return send(target, null, usual);
    }

    /** A POST if there is a body. After a 401 it logs in once more, since a lapsed cookie looks like no login. */
    Reply send(HttpUrl.Builder target, byte @Nullable [] body, Allowance allowance) throws InterruptedException {
        Login.Proof proof = login.proof();
        Reply reply = transport.send(request(target.build(), body, proof), allowance);
        if (reply.status() == 401 && proof != null && login.renew(proof)) {
            reply = transport.send(request(target.build(), body, login.proof()), allowance);
        }
        login.notice(reply);
        return reply;
    }

    /** A proxy with no server behind it can answer 404, without CouchDB's JSON. */
    static void retryIfUnrouted(Reply reply) {
        if (reply.status() == 404 && reply.field("error").isEmpty()) {
            throw SourceException.retriable(reply.describe());
        }
    }

    /** The failure for an answer that no retry will change. */
    static SourceException refusal(Reply reply) {
        String advice = switch (reply.status()) {
            case 401 -> " Check the user's name and password, or the token.";
            case 403 -> " The user needs the right to read it.";
            case 301, 302, 303, 307, 308 -> " Set " + CouchDbSettings.URL + " to the address that it redirects to.";
            default -> "";
        };
        return SourceException.fatal(reply.describe() + advice);
    }

    private static Request request(HttpUrl target, byte @Nullable [] body, Login.@Nullable Proof proof) {
        Request.Builder request = new Request.Builder().url(target).header("Accept", "application/json");
        if (proof != null) {
            request.header(proof.header(), proof.value());
        }
        return (body == null ? request : request.post(RequestBody.create(body, JSON))).build();
    }

    @Override
    public void close() {
        transport.close();
    }
}
