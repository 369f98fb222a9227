// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import com.fasterxml.jackson.jr.ob.JSON;
import com.google.common.collect.Lists;
import io.couchflow.errors.CouchflowException;
import io.couchflow.errors.ServerException;
import io.couchflow.feed.connect.InitialOffsets;
import io.couchflow.http.HttpReply;
import io.couchflow.http.HttpSettings;
import io.couchflow.http.HttpTransport;
import io.couchflow.http.Proxies;
import io.couchflow.http.RequestLimits;
import io.couchflow.http.ServerUrl;
import io.couchflow.http.Tls;
import io.couchflow.json.Json;
import io.couchflow.json.JsonTree;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Kafka Connect's REST API. Each method asks once, and throws a {@link CouchflowException} on any failure. */
public final class ConnectClient implements AutoCloseable {
    /** A committed position. A sink's has {@code kafka_topic}, {@code kafka_partition} and {@code kafka_offset}. */
    public record Offset(Map<String, String> partition, Map<String, String> offset) {}

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final MediaType JSON_TYPE = MediaType.get("application/json");

    private final ServerUrl url;
    private final HttpTransport transport;

    /**
     * @param url it may carry {@code name:password@}
     * @param caFile a PEM file of the certificates to trust, or an empty text for Java's own
     * @param environment it may name a proxy
     */
    public ConnectClient(String url, String caFile, Map<String, String> environment) {
        try {
            this.url = ServerUrl.parse(url);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("--connect: " + e.getMessage());
        }
        HttpSettings settings = new HttpSettings(
                this.url, Tls.trusting(caFile, "--connect-ca"), Proxies.from(environment, this.url), TIMEOUT, "");
        this.transport = once(() -> new HttpTransport(settings, false));
    }

    /** Every connector with its status and config, by name. */
    public List<Connector> connectors() {
        return once(this::list);
    }

    /** Empty if nothing is committed, or if the connector is gone. */
    public List<Offset> offsets(String connector) {
        return once(() -> readOffsets(connector));
    }

    /** The value that the config's plugin gives a setting when it validates the config. */
    public Optional<String> validatedValue(Map<String, String> config, String setting) {
        return once(() -> accepted(validation(config)).tree()).path("configs").elements().stream()
                .filter(entry -> entry.text("value", "name").equals(setting))
                .map(entry -> entry.text("value", "value"))
                .findFirst();
    }

    /** The worker's address, without credentials. */
    @Override
    public String toString() {
        return url.toString();
    }

    @Override
    public void close() {
        transport.close();
    }

    // The methods below throw a ServerException, which says whether waiting may help.

    /** Returns the worker's version. One that is starting answers 404 at first. */
    String greet() {
        return find().map(root -> root.text("version"))
                .filter(version -> find("connectors").isPresent())
                .orElseThrow(() -> ServerException.retriable(
                        url + " answers 404. It is still starting, or is not Kafka Connect's REST API."));
    }

    /** A connector that was just created has no status yet, and so no state. */
    Optional<Connector> connector(String name) {
        return find("connectors", name, "config")
                .map(config ->
                        Connector.of(name, find("connectors", name, "status").orElse(new JsonTree(null)), config));
    }

    public List<Offset> readOffsets(String connector) {
        return find("connectors", connector, "offsets").stream()
                .flatMap(found -> found.path("offsets").elements().stream())
                .map(entry -> new Offset(
                        entry.path("partition").texts(), entry.path("offset").texts()))
                .toList();
    }

    /** Replaces the offsets of some partitions of a stopped connector. */
    public HttpReply alterOffsets(String connector, List<Offset> offsets) {
        byte[] json = new JsonTree(Map.of(
                        "offsets",
                        Lists.transform(offsets, one -> Map.of("partition", one.partition(), "offset", one.offset()))))
                .toJson();
        return accepted(send(
                "PATCH", url.resolve("connectors", connector, "offsets").build(), RequestBody.create(json, JSON_TYPE)));
    }

    public List<Connector> list() {
        HttpUrl all = url.resolve("connectors")
                .addQueryParameter("expand", "status")
                .addQueryParameter("expand", "info")
                .build();
        JsonTree found = accepted(send("GET", all, null)).tree();
        return found.texts().keySet().stream()
                .sorted()
                .map(name -> Connector.of(name, found.path(name, "status"), found.path(name, "info", "config")))
                .toList();
    }

    /** Whether a source has yet to store where "now" is. */
    boolean isStoringItsStart(String name) {
        return find("connectors", name, "tasks").stream()
                .flatMap(tasks -> tasks.elements().stream())
                .anyMatch(task -> !task.text("config", InitialOffsets.MISSING).isEmpty());
    }

    /** What is wrong with a config, by setting. */
    Map<String, String> validate(Map<String, String> config) {
        HttpReply reply = validation(config);
        if (reply.field("message").contains("Failed to find any class")) {
            return Map.of(
                    Connector.CLASS,
                    "The worker has no plugin " + Json.quote(Connector.pluginOf(config)) + " in its plugin.path.");
        }
        Map<String, String> problems = new LinkedHashMap<>();
        for (JsonTree setting : accepted(reply).tree().path("configs").elements()) {
            setting.path("value", "errors").elements().stream()
                    .findFirst()
                    .ifPresent(error -> problems.put(setting.text("value", "name"), error.text()));
        }
        return problems;
    }

    /** Creates a connector, or replaces its config. */
    HttpReply configure(String name, Map<String, String> config) {
        return accepted(put(config, "connectors", name, "config"));
    }

    /** @param verb such as {@code stop} or {@code resume} */
    HttpReply command(String name, String verb) {
        return accepted(put(Map.of(), "connectors", name, verb));
    }

    static <T> T once(Supplier<T> request) {
        try {
            return request.get();
        } catch (ServerException e) {
            throw new CouchflowException(String.valueOf(e.getMessage()));
        }
    }

    private HttpReply validation(Map<String, String> config) {
        return put(config, "connector-plugins", Connector.pluginOf(config), "config", "validate");
    }

    private Optional<JsonTree> find(String... path) {
        HttpReply reply = send("GET", url.resolve(path).build(), null);
        return reply.status() == 404
                ? Optional.empty()
                : Optional.of(accepted(reply).tree());
    }

    private HttpReply put(Map<String, String> body, String... path) {
        byte[] json = Json.write(generator -> JSON.std.write(body, generator));
        return send("PUT", url.resolve(path).build(), RequestBody.create(json, JSON_TYPE));
    }

    private HttpReply send(String method, HttpUrl address, @Nullable RequestBody body) {
        Request.Builder request = new Request.Builder().url(address).method(method, body);
        if (!url.username().isEmpty()) {
            request.header("Authorization", url.basicAuthorization());
        }
        return transport.exchange(request.build(), new RequestLimits(TIMEOUT, RequestLimits.MAX_BYTES));
    }

    private HttpReply accepted(HttpReply reply) {
        int status = reply.status();
        if (reply.isOk()) {
            return reply;
        }
        if (status == 401 || status == 403) {
            throw ServerException.fatal("The worker at " + url + " refused the login (" + status
                    + "). Put name:password@ before the host in --connect.");
        }
        // It is not quoted, which would keep Secrets from finding a password in it.
        String said = reply.field("message").replaceFirst("(?s), available connectors are.*", ".");
        String message = "The worker at " + url + " answered " + status
                + (said.isEmpty() ? ". Is that Kafka Connect's REST API?" : ": " + said);
        // A worker answers 409 while it rebalances, and 503 while it starts. Its 500 is mostly a bad config.
        boolean passing = status == 409 || status > 500 || said.matches("(?is).*(timed out|forward|rebalanc).*");
        throw passing ? ServerException.retriable(message) : ServerException.fatal(message);
    }
}
