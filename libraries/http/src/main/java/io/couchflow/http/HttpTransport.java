// SPDX-License-Identifier: Apache-2.0
package io.couchflow.http;

import com.google.common.base.Strings;
import com.google.common.io.Closeables;
import io.couchflow.errors.ServerException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Dns;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/** Sends requests, reads answers, and turns failures of the network and of the server into retries. */
public final class HttpTransport implements AutoCloseable {
    /** Above what any client uses at once, so that only time closes an idle connection. */
    private static final int MAX_IDLE_CONNECTIONS = 512;

    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(5);

    private final OkHttpClient http;
    private final Proxies proxies;
    private final NetworkFailures failures;
    private final Set<Call> open = ConcurrentHashMap.newKeySet();
    private final AtomicInteger reconnects = new AtomicInteger();
    private volatile boolean answered;
    private volatile boolean closed;
    /** A rate limit holds for the account, so it pauses every thread. */
    private volatile Instant pausedUntil = Instant.EPOCH;

    /** TLS is set up only if the server's URL needs it, or if another server may be asked too. */
    public HttpTransport(HttpSettings settings, boolean otherServers) {
        this.proxies = settings.proxies();
        this.failures = new NetworkFailures(settings);
        OkHttpClient.Builder builder = new OkHttpClient.Builder()
                .followRedirects(false)
                .dns(this::addresses)
                .socketFactory(new BatchingSockets())
                .readTimeout(settings.timeout())
                .writeTimeout(settings.timeout())
                .connectionPool(new ConnectionPool(MAX_IDLE_CONNECTIONS, 1, TimeUnit.MINUTES));
        if (settings.url().base().isHttps() || otherServers) {
            settings.tls().apply(builder);
        } else {
            // Spares loading Java's certificates.
            builder.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
        }
        proxies.apply(builder);
        this.http = builder.build();
    }

    /** Returns any answer but one that {@link RetryRule#RETRY} covers. */
    public HttpReply send(Request request, RequestLimits limits) throws InterruptedException {
        long pauseMs = Duration.between(Instant.now(), pausedUntil).toMillis();
        TimeUnit.MILLISECONDS.sleep(Math.min(pauseMs, http.readTimeoutMillis()));
        if (pauseMs > http.readTimeoutMillis()) {
            throw ServerException.retriable("The server has asked for no requests until " + pausedUntil + ".");
        }
        HttpReply reply = exchange(request, limits);
        if (reply.asksForFinalSlash()) {
            HttpUrl withSlash = request.url().newBuilder().addPathSegment("").build();
            reply = exchange(request.newBuilder().url(withSlash).build(), limits);
        }
        if (RetryRule.of(reply) == RetryRule.RETRY) {
            // Another node may be well. And CouchDB can follow a 500 with a dump of the request, password included, on
            // the same connection.
            reconnect();
            pausedUntil = retryAfter(reply);
            String route = proxies.route(request.url());
            throw ServerException.retriable(reply.describe() + (route.isEmpty() ? "" : " It was asked" + route + "."));
        }
        return reply;
    }

    /** Gives the next request the chance of another node. A balancer may tie each connection to one. */
    public void reconnect() {
        reconnects.incrementAndGet();
        http.connectionPool().evictAll();
    }

    /** Whether any answer has been JSON, which shows that the address is a server's. */
    public boolean hasAnswered() {
        return answered;
    }

    /** A host name may stand for several nodes. Each reconnect tries the next first, as a frozen node still accepts connections. */
    private List<InetAddress> addresses(String host) throws UnknownHostException {
        List<InetAddress> addresses = new ArrayList<>(Dns.SYSTEM.lookup(host));
        Collections.rotate(addresses, reconnects.get());
        return addresses;
    }

    /** Returns any answer at all. Only a failure of the network is thrown. */
    public HttpReply exchange(Request request, RequestLimits limits) {
        boolean defaultTimeout = limits.silence().toMillis() == http.readTimeoutMillis();
        Call call = (defaultTimeout
                        ? http
                        : http.newBuilder().readTimeout(limits.silence()).build())
                .newCall(proxies.withLogin(request));
        open.add(call);
        if (closed) {
            call.cancel();
        }
        Function<IOException, ServerException> failure = e -> {
            open.remove(call);
            reconnect();
            return failures.of(request.url(), e);
        };
        Response response;
        try {
            response = call.execute();
        } catch (IOException e) {
            throw failure.apply(e);
        }
        HttpStream body = new HttpStream(call, response, failure, () -> open.remove(call));
        if (response.code() == 407) {
            Closeables.closeQuietly(body);
            throw failures.proxyWantsLogin(request.url());
        }
        HttpReply reply = limits.isStreamed() && response.isSuccessful()
                ? new HttpReply(request.url(), response.code(), response.headers(), new byte[0], body)
                : new HttpReply(request.url(), response.code(), response.headers(), body.readWhole(limits.bytes()));
        if (Strings.nullToEmpty(response.header("Content-Type")).contains("json")) {
            answered = true;
        }
        return reply;
    }

    private Instant retryAfter(HttpReply reply) {
        String header = Strings.nullToEmpty(reply.headers().get("Retry-After"));
        Instant now = Instant.now();
        try {
            Instant asked = header.matches("\\d{1,9}")
                    ? now.plusSeconds(Long.parseLong(header))
                    : ZonedDateTime.parse(header, DateTimeFormatter.RFC_1123_DATE_TIME)
                            .toInstant();
            return Collections.min(List.of(asked, now.plus(MAX_RETRY_AFTER)));
        } catch (DateTimeException none) {
            return pausedUntil;
        }
    }

    @Override
    public void close() {
        closed = true;
        open.forEach(Call::cancel);
        http.connectionPool().evictAll();
    }
}
