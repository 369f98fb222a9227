// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.couchflow.testkit.ProxyConnection.Request;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers a proxied request from the upstream server, faithfully or with a fault. */
record Relay(String upstreamUrl, String pathPrefix) {
    private static final Set<String> PER_HOP =
            Set.of("connection", "content-length", "expect", "host", "keep-alive", "transfer-encoding", "upgrade");

    // Some clients send these bare in a query, but java.net.URI refuses them.
    private static final Pattern UNSAFE = Pattern.compile("[\"<>\\\\^`{|}]");

    private static final String JUNK = """
            HTTP/1.1 412 Precondition Failed\r
            Content-Type: application/json\r
            \r
            {"error":"precondition_failed","reason":"injected"}
            """;

    /** Writes all but the end of the response, and says whether it should be ended. */
    boolean answer(Request request, @Nullable Fault fault, ProxyConnection client)
            throws IOException, InterruptedException {
        if (fault instanceof Fault.Reply reply) {
            return reply(client, reply.status(), reply.body(), reply.headers());
        }
        if (!isUnderPrefix(request.target())) {
            return reply(client, 404, "Outside the proxy's path prefix", Map.of());
        }
        HttpResponse<InputStream> real;
        try {
            real = RestClient.HTTP.send(upstream(request), BodyHandlers.ofInputStream());
        } catch (IOException e) {
            return reply(client, 502, "No answer from upstream: " + e, Map.of());
        }
        try (InputStream body = real.body()) {
            client.begin(
                    fault == null ? real.statusCode() : 200,
                    endToEnd(real.headers().map()));
            return copy(body, fault, client);
        }
    }

    private static boolean copy(InputStream body, @Nullable Fault fault, ProxyConnection client) throws IOException {
        if (fault instanceof Fault.Cut cut) {
            client.write(body.readNBytes(cut.bytes()));
            return false;
        }
        if (fault instanceof Fault.Stall) {
            client.write(body.readNBytes(10));
            client.awaitHangUp();
            return false;
        }
        if (fault instanceof Fault.Junk) {
            byte[] whole = body.readAllBytes();
            client.write(Arrays.copyOf(whole, whole.length / 2));
            client.write(JUNK.getBytes(UTF_8));
            return true;
        }
        byte[] buffer = new byte[1 << 15];
        for (int size = body.read(buffer); size >= 0; size = body.read(buffer)) {
            client.write(Arrays.copyOf(buffer, size));
        }
        return true;
    }

    private static boolean reply(ProxyConnection client, int status, String body, Map<String, String> headers)
            throws IOException {
        client.begin(
                status,
                endToEnd(headers.entrySet().stream().collect(toMap(Map.Entry::getKey, h -> List.of(h.getValue())))));
        client.write(body.getBytes(UTF_8));
        return true;
    }

    private boolean isUnderPrefix(String target) {
        String path = target.split("\\?", 2)[0];
        return (path + "/").startsWith(pathPrefix + "/");
    }

    private HttpRequest upstream(Request request) {
        String target = UNSAFE.matcher(request.target().substring(pathPrefix.length()))
                .replaceAll(match -> URLEncoder.encode(match.group(), UTF_8));
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(upstreamUrl + target))
                .method(
                        request.method(),
                        BodyPublishers.ofByteArray(request.body().toByteArray()));
        endToEnd(request.headers()).forEach((name, values) -> values.forEach(value -> builder.header(name, value)));
        return builder.build();
    }

    private static Map<String, List<String>> endToEnd(Map<String, List<String>> headers) {
        return headers.entrySet().stream()
                .filter(header -> !PER_HOP.contains(header.getKey().toLowerCase(Locale.ROOT)))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
