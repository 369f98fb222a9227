// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.RequestLimits;
import io.couchflow.http.RetryRule;
import io.couchflow.http.ServerUrl;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** A CouchDB server, with a login. Several threads share it. */
final class CouchDbConnection implements AutoCloseable {
    private static final MediaType JSON = MediaType.get("application/json");

    private final ServerUrl url;
    private final HttpTransport transport;
    private final Login login;
    private final DenialCheck refusals;
    private final RequestLimits usual;
    private final String longPollMillis;
    private volatile boolean clustered;
    private volatile boolean refusesPosts;

    CouchDbConnection(CouchDbSettings settings) {
        this.url = settings.url();
        this.transport = new HttpTransport(
                settings.http(), !settings.secret(CouchDbSettings.IAM_API_KEY).isEmpty());
        this.login = Login.of(settings, transport);
        this.refusals = new DenialCheck(settings.timeToSync(), transport::reconnect);
        this.usual = settings.http().usualAllowance();
        this.longPollMillis = settings.http().longPollMillis();
    }

    HttpUrl.Builder url(String... segments) {
        return url.resolve(segments);
    }

    RequestLimits usualAllowance() {
        return usual;
    }

    String longPollMillis() {
        return longPollMillis;
    }

    boolean hasAnswered() {
        return transport.hasAnswered();
    }

    /** Notes that a database has replicas, so that no one node is believed at once when it denies the database. */
    void expect(String database) {
        clustered = true;
        refusals.expect(database);
    }

    boolean refusesPosts() {
        return refusesPosts;
    }

    void noteThatItRefusesPosts() {
        refusesPosts = true;
    }

    void reconnect() {
        transport.reconnect();
    }

    HttpReply anonymousGet(HttpUrl.Builder target) throws InterruptedException {
        return transport.send(request(target.build(), null, Headers.of()), usual);
    }

    HttpReply get(HttpUrl.Builder target) throws InterruptedException {
        return send(target, null, usual);
    }

    /** A POST if there is a body. It returns a success, or a refusal that will last. What may pass is thrown. */
    HttpReply send(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits allowance)
            throws InterruptedException {
        HttpReply reply = confirmed(target, body, allowance);
        if (RetryRule.of(reply) == RetryRule.UNROUTED) {
            throw ServerException.retriable(reply.describe());
        }
        return reply;
    }

    /** Like {@link #send}, but it also returns a proxy's own 404 if that is repeated. */
    HttpReply confirmed(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits allowance)
            throws InterruptedException {
        HttpUrl built = target.build();
        return refusals.confirm(url.firstSegment(built), () -> ask(built, body, allowance));
    }

    /** For a shortcut that can be done without, and is tried again later. The answer may be just one node's, or a proxy's. */
    HttpReply probe(HttpUrl.Builder target, byte @Nullable [] body) throws InterruptedException {
        return ask(target.build(), body, usual);
    }

    /**
     * On a cluster a failed request is made once more on the spot. A balancer that gives every third request to a bad
     * node would otherwise fail every step that takes three.
     */
    private HttpReply ask(HttpUrl target, byte @Nullable [] body, RequestLimits allowance) throws InterruptedException {
        Login.Exchange exchange = proof -> transport.send(request(target, body, proof), allowance);
        try {
            return login.send(exchange);
        } catch (ServerException e) {
            if (!clustered || !e.isRetriable()) {
                throw e;
            }
            return login.send(exchange);
        }
    }

    /** The failure for an answer that no retry will change. */
    static ServerException refusal(HttpReply reply) {
        String advice = switch (reply.status()) {
            case 401 -> " Check the user's name and password, or the token.";
            case 403 ->
                reply.field("error").isEmpty()
                        ? " That is the answer of a proxy or gateway, not of CouchDB."
                        : " The user needs the right to read it.";
            case 301, 302, 303, 307, 308 -> " Set " + CouchDbSettings.URL + " to the address that it redirects to.";
            default -> "";
        };
        return ServerException.fatal(reply.describe() + advice);
    }

    /** A proxy that decodes the path turns the name {@code a/b} into the document {@code b} of the database {@code a}. */
    static String adviceOnEscapes(HttpReply reply) {
        return reply.url().encodedPath().matches(".*%2[FB].*")
                ? " A proxy in front of the server must pass %2F and %2B on as they are."
                : "";
    }

    private static Request request(HttpUrl target, byte @Nullable [] body, Headers proof) {
        Request.Builder request =
                new Request.Builder().url(target).headers(proof).header("Accept", "application/json");
        return (body == null ? request : request.post(RequestBody.create(body, JSON))).build();
    }

    @Override
    public void close() {
        transport.close();
    }
}
