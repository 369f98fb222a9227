// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request to a {@link FakeGateway}, for the path {@code /keyspace/endpoint}. */
record FakeRequest(
        boolean admin,
        String method,
        String keyspace,
        @Nullable String endpoint,
        Map<String, String> query,
        String login,
        JsonNode body) {
    static FakeRequest of(HttpExchange exchange, boolean admin) throws IOException {
        String[] path = exchange.getRequestURI().getPath().split("/", 3);
        Map<String, String> query = Stream.of(
                        requireNonNullElse(exchange.getRequestURI().getRawQuery(), "")
                                .split("&"))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
        return new FakeRequest(
                admin,
                exchange.getRequestMethod(),
                path[1],
                path.length > 2 ? path[2] : null,
                query,
                requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), ""),
                TestJson.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
    }

    boolean isFrom(String nameAndPassword) {
        return login.equals("Basic " + Base64.getEncoder().encodeToString(nameAndPassword.getBytes(UTF_8)));
    }

    long holdMillis() {
        return "longpoll".equals(query.get("feed")) ? Long.parseLong(query.getOrDefault("timeout", "300000")) : 0;
    }
}
