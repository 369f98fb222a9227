// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node of Elasticsearch or OpenSearch on loopback, by default with no login. Without Docker, Elasticsearch is the build that
 * Maven Central has, which lacks the optional modules: no scripts and no {@code _delete_by_query}.
 */
public final class Elasticsearch implements AutoCloseable {
    private static final Supplier<Elasticsearch> SHARED = Suppliers.memoize(() -> start(SearchEngine.ELASTICSEARCH));

    private final ServerFolder sandbox;
    private final RestClient client;

    private Elasticsearch(ServerFolder sandbox, Map<String, String> headers, IntConsumer launchOnPort) {
        this.sandbox = sandbox;
        int port = Loopback.freePort();
        client = new RestClient("http://" + Loopback.HOST + ":" + port, headers);
        launchOnPort.accept(port);
        sandbox.awaitStart(this::isReady);
    }

    private static Elasticsearch start(SearchEngine engine) {
        return ServerFolder.open(
                engine.name(), sandbox -> new Elasticsearch(sandbox, Map.of(), port -> engine.launch(sandbox, port)));
    }

    /**
     * Has a user for each role, of the same name and with this password. {@link #request} has every right. They are in
     * files, because this build lacks the analysers of the security index, and so has no API keys either.
     */
    public static Elasticsearch startWithSecurity(Map<String, ?> roles, String password) {
        return ServerFolder.open("elasticsearch", sandbox -> {
            List<String> users = Stream.concat(Stream.of("superuser"), roles.keySet().stream())
                    .toList();
            sandbox.write("users", lines(users, user -> password));
            sandbox.write("users_roles", lines(users, user -> user));
            sandbox.write(
                    "roles.yml", lines(roles.keySet(), role -> " " + TestJson.write(requireNonNull(roles.get(role)))));
            String login = Base64.getEncoder().encodeToString(("superuser:" + password).getBytes(UTF_8));
            return new Elasticsearch(
                    sandbox,
                    Map.of("Authorization", "Basic " + login),
                    port -> SearchEngine.ELASTICSEARCH.launchInstalled(sandbox, port, true));
        });
    }

    private static String lines(Collection<String> names, UnaryOperator<String> value) {
        return names.stream().map(name -> name + ":" + value.apply(name) + "\n").collect(Collectors.joining());
    }

    public static Elasticsearch startOpenSearch() {
        return start(SearchEngine.OPENSEARCH);
    }

    /** One Elasticsearch for the whole JVM. Do not close it. */
    public static Elasticsearch shared() {
        return SHARED.get();
    }

    public String url() {
        return client.url();
    }

    /** Sends a request, and throws on an error status. A String body is taken as raw JSON. */
    public JsonNode request(String method, String path, @Nullable Object body) {
        return client.request(method, path, body);
    }

    /** Each document's {@code _source} by id, after a refresh. An index that does not exist has none. */
    public Map<String, JsonNode> documents(String index) {
        String path = RestClient.segment(index);
        request("POST", path + "/_refresh?ignore_unavailable=true", null);
        Map<String, JsonNode> documents = new HashMap<>();
        JsonNode page = request("GET", path + "/_search?ignore_unavailable=true&size=5000&scroll=1m", null);
        while (!page.at("/hits/hits").isEmpty()) {
            page.at("/hits/hits").forEach(hit -> documents.put(hit.path("_id").asText(), hit.path("_source")));
            page = request("POST", "/_search/scroll", Map.of("scroll", "1m", "scroll_id", page.path("_scroll_id")));
        }
        if (page.has("_scroll_id")) {
            client.send("DELETE", "/_search/scroll", Map.of("scroll_id", page.path("_scroll_id")));
        }
        return documents;
    }

    /** Kills the server, runs {@code whileStopped}, and starts it again with the same port and data. */
    public void restart(Runnable whileStopped) {
        sandbox.restart(whileStopped, this::isReady);
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private boolean isReady() {
        return client.answers(
                "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true&timeout=1s");
    }
}
