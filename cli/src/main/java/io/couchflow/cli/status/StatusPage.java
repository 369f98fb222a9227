// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.io.Resources;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.couchflow.errors.CouchflowException;
import io.couchflow.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Serves the page and the last status. A request never reaches the worker. */
final class StatusPage implements AutoCloseable {
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";
    /** Another site can point a name of its own at 127.0.0.1, and then read what is served there. */
    private static final Pattern LOOPBACK_NAME = Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");

    private record Content(String type, String text) {}

    private final Map<String, Content> contents = new ConcurrentHashMap<>(Map.of(
            "/", resource("page.html", "text/html"),
            "/page.css", resource("page.css", "text/css"),
            "/page.js", resource("page.js", "text/javascript")));
    private final ExecutorService threads = Executors.newFixedThreadPool(4);
    private final InetAddress host;
    private final HttpServer server;

    StatusPage(String hostName, int port) {
        try {
            host = InetAddress.getByName(hostName.strip());
            server = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException | IllegalArgumentException e) {
            throw new CouchflowException("Cannot serve the page on port " + port + " of " + Json.quote(hostName) + " ("
                    + e.getMessage() + "). Choose another with --port or --listen.");
        }
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://" + InetAddresses.toUriString(host) + ":"
                + server.getAddress().getPort() + "/";
    }

    void show(Status status, Trends trends) {
        List<List<Trends.Point>> points = status.connectors().stream()
                .map(entry -> trends.of(entry.name()))
                .toList();
        contents.put(
                "/status.json",
                new Content("application/json", Status.json(Map.of("status", status, "trends", points))));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Content content = contents.get(exchange.getRequestURI().getPath());
            String named = Strings.nullToEmpty(exchange.getRequestHeaders().getFirst("Host"));
            if (host.isLoopbackAddress() && !LOOPBACK_NAME.matcher(named).matches()) {
                exchange.sendResponseHeaders(403, -1);
            } else if (!exchange.getRequestMethod().equals("GET")) {
                exchange.sendResponseHeaders(405, -1);
            } else if (content == null) {
                exchange.sendResponseHeaders(404, -1);
            } else {
                Headers headers = exchange.getResponseHeaders();
                headers.set("Content-Type", content.type() + "; charset=utf-8");
                headers.set("Content-Security-Policy", POLICY);
                headers.set("X-Content-Type-Options", "nosniff");
                headers.set("Cache-Control", "no-store");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(content.text().getBytes(UTF_8));
            }
        }
    }

    private static Content resource(String name, String type) {
        try {
            return new Content(type, Resources.toString(Resources.getResource(StatusPage.class, name), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
