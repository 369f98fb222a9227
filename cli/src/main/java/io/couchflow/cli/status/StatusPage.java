// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.couchflow.cli.console.Console;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Monitor;
import io.couchflow.feed.health.Status;
import io.couchflow.feed.health.Trend;
import io.couchflow.feed.health.Verdict;
import io.couchflow.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the page, the last status and {@code /health}. A request never reaches a worker or a database. */
public final class StatusPage implements AutoCloseable {
    /** A poll that waits for a server's timeout takes less than this. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(25);

    private static final String JSON = "application/json";
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";
    /** Another site can point a name of its own at 127.0.0.1, and then read what is served there. */
    private static final Pattern LOOPBACK_NAME = Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");

    private record Response(int code, String type, String text) {}

    private record Shown(long time, Status status, List<List<Trend.Point>> trends) {}

    /** The page's data. It has the server's time, since the browser's clock may differ. */
    record PageData(
            long now,
            Verdict verdict,
            boolean outdated,
            @Nullable Status status,
            List<List<Trend.Point>> trends) {}

    private final Map<String, Supplier<Response>> routes = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(4);
    private final InetAddress host;
    private final HttpServer server;
    private final LongSupplier clock;
    private final long startTime;
    private final long maxAgeMs;
    private volatile @Nullable Shown shown;

    /** @param interval the pause between calls of {@link #show} */
    public StatusPage(String hostName, int port, Duration interval) {
        this(hostName, port, interval, System::currentTimeMillis);
    }

    StatusPage(String hostName, int port, Duration interval, LongSupplier clock) {
        this.clock = clock;
        this.startTime = clock.getAsLong();
        this.maxAgeMs = interval.plus(LONGEST_POLL).toMillis();
        try {
            host = InetAddress.getByName(hostName.strip());
            server = HttpServer.create(new InetSocketAddress(host, port), 0);
        } catch (IOException | IllegalArgumentException e) {
            throw new CouchflowException("Cannot serve the page on port " + port + " of " + Json.quote(hostName) + " ("
                    + e.getMessage() + "). Choose another with --port or --listen.");
        }
        serve("/", "text/html", resource("page.html"));
        serve("/page.css", "text/css", resource("page.css"));
        for (String script : List.of("page.js", "view.js", "chart.js", "format.js", "dom.js")) {
            serve("/" + script, "text/javascript", resource(script));
        }
        serve("/status.json", JSON, () -> Console.json(data()));
        routes.put("/health", () -> {
            Verdict verdict = data().verdict();
            return new Response(verdict.health().isFine() ? 200 : 503, JSON, Console.json(verdict) + "\n");
        });
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    public String url() {
        return "http://" + InetAddresses.toUriString(host) + ":"
                + server.getAddress().getPort() + "/";
    }

    /** The text is asked for at each request, on any thread. */
    public void serve(String path, String contentType, Supplier<String> text) {
        routes.put(path, () -> new Response(200, contentType, text.get()));
    }

    /** The status is the monitor's last. */
    public void show(Status status, Monitor monitor) {
        List<List<Trend.Point>> trends = status.connectors().stream()
                .map(entry -> monitor.trend(entry.name()))
                .toList();
        shown = new Shown(clock.getAsLong(), status, trends);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private PageData data() {
        long now = clock.getAsLong();
        Shown last = shown;
        if (last == null) {
            Verdict none = new Verdict(Health.UNKNOWN, startTime, "The first poll has not ended.", null);
            return new PageData(now, none, true, null, List.of());
        }
        long expiry = last.time() + maxAgeMs;
        Verdict overdue = new Verdict(
                Health.UNKNOWN, expiry, "A poll of " + last.status().worker() + " is taking too long.", null);
        return new PageData(
                now, now > expiry ? overdue : last.status().verdict(), now > expiry, last.status(), last.trends());
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Supplier<Response> route = routes.get(exchange.getRequestURI().getPath());
            String named = Strings.nullToEmpty(exchange.getRequestHeaders().getFirst("Host"));
            if (host.isLoopbackAddress() && !LOOPBACK_NAME.matcher(named).matches()) {
                exchange.sendResponseHeaders(403, -1);
            } else if (!exchange.getRequestMethod().matches("GET|HEAD")) {
                exchange.sendResponseHeaders(405, -1);
            } else if (route == null) {
                exchange.sendResponseHeaders(404, -1);
            } else {
                send(route.get(), exchange);
            }
        }
    }

    private static void send(Response response, HttpExchange exchange) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Content-Type", response.type() + "; charset=utf-8");
        headers.set("Content-Security-Policy", POLICY);
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("Cache-Control", "no-store");
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(response.code(), -1);
        } else {
            byte[] body = response.text().getBytes(UTF_8);
            exchange.sendResponseHeaders(response.code(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static Supplier<String> resource(String name) {
        try {
            return Suppliers.ofInstance(Resources.toString(Resources.getResource(StatusPage.class, name), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
