// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FaultProxyIT {
    private final CouchDb couch = CouchDb.shared();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    private final RestClient client = new RestClient(proxy.url(), Map.of());
    private final String welcome =
            new RestClient(couch.url(), Map.of()).send("GET", "/", null).body();

    @Test
    void passesOnBodiesCookiesAndEncodedPaths() {
        Database db = couch.createDatabase("proxied/a+b", 1);
        RestClient loggedIn = new RestClient(proxy.url(), Map.of("Cookie", logIn()));

        assertThat(loggedIn.send("GET", db.path() + "?x=%22", null).body()).contains("\"proxied/a+b\"");
        assertThat(proxy.requests()).containsExactly("POST /_session", "GET /proxied%2Fa%2Bb?x=%22");
        assertThat(proxy.peakConcurrency()).isOne();
    }

    @Test
    void holdsManyLongPollsAtOnce() {
        Database db = couch.createDatabase();
        HttpRequest poll = HttpRequest.newBuilder(URI.create(proxy.url() + db.path() + "/_changes?feed=longpoll"))
                .header("Cookie", logIn())
                .build();
        var polls = Stream.generate(() -> RestClient.HTTP.sendAsync(poll, BodyHandlers.ofString()))
                .limit(30)
                .toList();
        await().until(() -> proxy.peakConcurrency() == 30);
        db.put("{\"_id\":\"news\"}");

        assertThat(polls).allSatisfy(answer -> assertThat(answer.join().body()).contains("news"));
    }

    @Test
    void injectedFaultsQueueUpAheadOfStandingOnes() {
        proxy.always("GET /"::equals, Fault.reply(500, "", Map.of()));
        proxy.inject("GET /other"::equals, Fault.reply(400, "", Map.of()));
        proxy.inject("GET /"::equals, Fault.reply(429, "slow down", Map.of("Retry-After", "1")));
        proxy.inject("GET /"::equals, Fault.reply(503, "", Map.of()));

        HttpResponse<String> first = client.send("GET", "/", null);
        assertThat(first.body()).isEqualTo("slow down");
        assertThat(first.headers().firstValue("Retry-After")).hasValue("1");
        assertThat(Stream.generate(() -> client.send("GET", "/", null).statusCode())
                        .limit(3))
                .containsExactly(503, 500, 500);
        proxy.clear();
        assertThat(client.send("GET", "/", null).body()).isEqualTo(welcome);
    }

    @Test
    void cutLeavesTheBodyUnfinished() throws IOException {
        try (InputStream body = openWith(Fault.cut(15))) {
            assertThat(new String(body.readNBytes(15), UTF_8)).isEqualTo(welcome.substring(0, 15));
            assertThatThrownBy(body::read).isExactlyInstanceOf(IOException.class);
        }
    }

    @Test
    void stallFallsSilentAfterTheStart() throws IOException {
        try (InputStream body = openWith(Fault.stall())) {
            assertThat(body.read()).isEqualTo('{');
            assertThatThrownBy(body::readAllBytes).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void junkEndsNormallyWithASecondResponseInside() throws IOException {
        try (InputStream body = openWith(Fault.junk())) {
            assertThat(new String(body.readAllBytes(), UTF_8))
                    .startsWith(welcome.substring(0, welcome.length() / 2) + "HTTP/1.1 412");
        }
    }

    @Test
    void servesOnlyUnderItsPrefix() {
        try (FaultProxy prefixed = FaultProxy.start(couch.url(), "/couch", null)) {
            assertThat(new RestClient(prefixed.url(), Map.of()).answers("/_up")).isTrue();
            RestClient outside = new RestClient(prefixed.url().replace("/couch", ""), Map.of());
            assertThat(outside.send("GET", "/_up", null).statusCode()).isEqualTo(404);
            assertThat(outside.send("GET", "/couch_up", null).statusCode()).isEqualTo(404);
        }
    }

    private String logIn() {
        return client.send("POST", "/_session", Map.of("name", couch.username(), "password", couch.password()))
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", 2)[0];
    }

    private InputStream openWith(Fault fault) throws IOException {
        proxy.inject(request -> true, fault);
        var connection =
                (HttpURLConnection) URI.create(proxy.url() + "/").toURL().openConnection();
        connection.setReadTimeout(1_000);
        assertThat(connection.getResponseCode()).isEqualTo(200);
        return connection.getInputStream();
    }
}
