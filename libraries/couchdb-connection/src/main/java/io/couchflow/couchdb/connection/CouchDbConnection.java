// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb.connection;

import io.couchflow.errors.ServerException;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.RequestLimits;
import io.couchflow.http.RetryRule;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** A CouchDB server, with a login. Several threads share it. */
public final class CouchDbConnection implements AutoCloseable {
    private static final MediaType JSON = MediaType.get("application/json");

    private final HttpSettings http;
    private final HttpTransport transport;
    private final Login login;
    private final DenialCheck refusals;
    private volatile boolean clustered;
    private volatile boolean refusesPosts;

    public CouchDbConnection(CouchDbConnectionSettings settings) {
        this.http = settings.http().settings();
        this.transport = new HttpTransport(
                http, !settings.secret(CouchDbConnectionSettings.IAM_API_KEY).isEmpty());
        this.login = Login.of(settings, transport);
        this.refusals = new DenialCheck(settings.timeToSync(), transport::reconnect);
    }

    public HttpUrl.Builder url(String... segments) {
        return http.url().resolve(segments);
    }

    public RequestLimits defaultLimits() {
        return http.defaultLimits();
    }

    public String longPollMillis() {
        return http.longPollMillis();
    }

    boolean hasAnswered() {
        return transport.hasAnswered();
    }

    /** Notes that a database has replicas, so that no one node is believed at once when it denies the database. */
    public void markReplicated(String database) {
        clustered = true;
        refusals.markReplicated(database);
    }

    public boolean refusesPosts() {
        return refusesPosts;
    }

    public void noteThatItRefusesPosts() {
        refusesPosts = true;
    }

    public void reconnect() {
        transport.reconnect();
    }

    HttpReply anonymousGet(HttpUrl.Builder target) throws InterruptedException {
        return transport.send(request(target.build(), null, Headers.of()), defaultLimits());
    }

    public HttpReply get(HttpUrl.Builder target) throws InterruptedException {
        return send(target, null, defaultLimits());
    }

    /** With an empty object as its body. It returns a success or a refusal, which may be just one node's. */
    public HttpReply put(HttpUrl.Builder target) throws InterruptedException {
        return login.send(credentials -> transport.send(
                request(target.build(), null, credentials)
                        .newBuilder()
                        .put(RequestBody.create("{}", JSON))
                        .build(),
                defaultLimits()));
    }

    /**
     * Call it before believing that the user may not write a document. To a public database an expired cookie is a
     * stranger's request, which {@code validate_doc_update} refuses without any 401.
     */
    public void distrustSession() throws InterruptedException {
        login.distrustSession();
    }

    /** A POST if there is a body. It returns a success, or a refusal that will last. What may pass is thrown. */
    public HttpReply send(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits limits)
            throws InterruptedException {
        HttpReply reply = confirmed(target, body, limits);
        if (RetryRule.of(reply) == RetryRule.UNROUTED) {
            throw ServerException.retriable(reply.describe());
        }
        return reply;
    }

    /** Like {@link #send}, but it also returns a proxy's own 404 if that is repeated. */
    public HttpReply confirmed(HttpUrl.Builder target, byte @Nullable [] body, RequestLimits limits)
            throws InterruptedException {
        HttpUrl built = target.build();
        return refusals.confirm(http.url().firstSegment(built), () -> ask(built, body, limits));
    }

    /** For a shortcut that can be done without, and is tried again later. The answer may be just one node's, or a proxy's. */
    public HttpReply probe(HttpUrl.Builder target, byte @Nullable [] body) throws InterruptedException {
        return ask(target.build(), body, defaultLimits());
    }

    /**
     * On a cluster a failed request is made once more on the spot. A balancer that gives every third request to a bad
     * node would otherwise fail every step that takes three.
     */
    private HttpReply ask(HttpUrl target, byte @Nullable [] body, RequestLimits limits) throws InterruptedException {
        Login.Exchange exchange = credentials -> transport.send(request(target, body, credentials), limits);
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
    public static ServerException refusal(HttpReply reply) {
        String advice = switch (reply.status()) {
            case 401 -> " Check the user's name and password, or the token.";
            case 403 ->
                reply.field("error").isEmpty()
                        ? " That is the answer of a proxy or gateway, not of CouchDB."
                        : " The user needs the right to read it.";
            case 301, 302, 303, 307, 308 ->
                " Set " + CouchDbConnectionSettings.URL + " to the address that it redirects to.";
            default -> "";
        };
        return ServerException.fatal(reply.describe() + advice);
    }

    /** A proxy that decodes the path turns the name {@code a/b} into the document {@code b} of the database {@code a}. */
    public static String adviceOnEscapes(HttpReply reply) {
        return reply.url().encodedPath().matches(".*%2[FB].*")
                ? " A proxy in front of the server must pass %2F and %2B on as they are."
                : "";
    }

    private static Request request(HttpUrl target, byte @Nullable [] body, Headers credentials) {
        Request.Builder request =
                new Request.Builder().url(target).headers(credentials).header("Accept", "application/json");
        return (body == null ? request : request.post(RequestBody.create(body, JSON))).build();
    }

    @Override
    public void close() {
        transport.close();
    }
}
