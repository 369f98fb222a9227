// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/**
 * Stands in for Elasticsearch Serverless, in front of a real node. It passes only API keys, and only APIs and index
 * settings that Elastic lists as available there. To use another, look it up and add it. A key's id and secret are
 * the name and password of one of the node's users.
 */
final class ServerlessProxy implements AutoCloseable {
    private static final Pattern APIS = Pattern.compile("(/[^_/][^/]*)?"
            + "(/(_alias|_aliases|_bulk|_doc|_index_template|_mapping|_mget|_refresh|_search|_settings)(/.*)?)?");
    private static final Set<String> SETTINGS = Set.of("index.mapping.total_fields.limit");

    final List<String> refusals = new CopyOnWriteArrayList<>();

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server;
    private final String upstream;

    ServerlessProxy(String upstream) throws IOException {
        this.upstream = upstream;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void serve(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String login = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
        String path = exchange.getRequestURI().getRawPath();
        List<String> settings = exchange.getRequestMethod().equals("PUT") ? forbiddenSettings(path, body) : List.of();
        if (!login.startsWith("ApiKey ")) {
            refuse(exchange, 401, "security_exception", "No API key");
        } else if (!APIS.matcher(path).matches()) {
            refuse(exchange, 410, "api_not_available_exception", path);
        } else if (!settings.isEmpty()) {
            refuse(exchange, 400, "illegal_argument_exception", "Settings " + settings + " are not available");
        } else {
            HttpRequest request = HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI()))
                    .method(exchange.getRequestMethod(), BodyPublishers.ofString(body))
                    .headers("Authorization", login.replace("ApiKey ", "Basic "), "Content-Type", "application/json")
                    .build();
            HttpResponse<String> response =
                    client.sendAsync(request, BodyHandlers.ofString()).join();
            answer(exchange, response.statusCode(), response.body());
        }
    }

    private static List<String> forbiddenSettings(String path, String body) {
        JsonNode json = SearchCopy.parse(body);
        return (path.endsWith("/_settings") ? json : json.findPath("settings"))
                .propertyStream()
                .map(setting -> setting.getKey())
                .filter(name -> !SETTINGS.contains(name))
                .sorted()
                .toList();
    }

    private void refuse(HttpExchange exchange, int status, String type, String reason) throws IOException {
        refusals.add(reason);
        answer(exchange, status, "{\"error\":{\"type\":\"%s\",\"reason\":\"%s\"}}".formatted(type, reason));
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
