// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * As much of Sync Gateway's REST API as the tests use, for machines that have none. It adds one thing, because a single
 * real gateway never commits out of order: {@code POST /db/_skip} gives out a sequence, and a document with that
 * number in its field {@code late} commits under it.
 */
final class FakeGateway {
    static {
        // Otherwise each answer waits 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final Map<String, FakeBucket> databases = new HashMap<>();

    /** Returns the URL of a new port. */
    String listen(boolean admin) {
        try {
            HttpServer server = HttpServer.create(Loopback.address(0), 0);
            server.createContext("/", exchange -> serve(exchange, admin));
            server.setExecutor(Executors.newCachedThreadPool(FakeGateway::daemon));
            // The server's own thread is a daemon only if the one that starts it is.
            daemon(server::start).start();
            return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(HttpExchange exchange, boolean admin) throws IOException {
        try (exchange) {
            FakeRequest request = FakeRequest.of(exchange, admin);
            FakeAnswer answer = awaitAnswer(request);
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", answer.type());
            exchange.sendResponseHeaders(answer.status(), body.length);
            exchange.getResponseBody().write(body);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized FakeAnswer awaitAnswer(FakeRequest request) throws InterruptedException {
        long end = System.nanoTime() + request.holdMillis() * 1_000_000;
        FakeAnswer answer = answer(request);
        while (answer.body().startsWith("{\"results\":[]") && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            answer = answer(request);
        }
        if (!request.method().equals("GET")) {
            notifyAll();
        }
        return answer;
    }

    private FakeAnswer answer(FakeRequest request) {
        if (request.keyspace().isEmpty()) {
            return FakeAnswer.ok(Map.of("couchdb", "Welcome", "vendor", Map.of("name", "Couchbase Sync Gateway")));
        }
        if (request.endpoint() == null) {
            return FakeAnswer.error(301, "Moved Permanently", "A database's path ends with a slash");
        }
        String name = request.keyspace().replaceFirst("\\..*", "");
        FakeBucket bucket = databases.get(name);
        if (!request.admin() && (bucket == null || !request.isFrom(bucket.login))) {
            return FakeAnswer.error(401, "Unauthorized", "Invalid login");
        }
        String action = request.method() + " " + request.endpoint();
        if (action.equals("PUT ")) {
            databases.put(name, new FakeBucket(name, request.body()));
            return FakeAnswer.ok(Map.of());
        }
        if (bucket == null) {
            return FakeAnswer.error(404, "not_found", "no such database");
        }
        switch (action) {
            case "GET " -> {
                return FakeAnswer.ok(Map.of(
                        "update_seq",
                        bucket.online ? bucket.counter : 0,
                        "state",
                        bucket.online ? "Online" : "Offline"));
            }
            case "DELETE " -> databases.remove(name);
            case "PUT _user/" + GatewayDatabase.USER -> bucket.putUser(GatewayDatabase.USER, request.body());
            case "POST _offline", "POST _online" -> bucket.online = action.endsWith("_online");
            case "POST _flush" -> databases.put(name, new FakeBucket(name, bucket.config));
            case "POST _skip" -> bucket.skipped.add(++bucket.counter);
            default -> {
                return FakeCollection.answer(bucket, request);
            }
        }
        return FakeAnswer.ok(Map.of("update_seq", bucket.counter));
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "testkit-gateway");
        thread.setDaemon(true);
        return thread;
    }
}
