// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A distributed Kafka Connect worker in its own process, with its own group and internal topics. */
public final class ConnectWorker implements AutoCloseable {
    /** An empty body is a missing node. */
    public record Response(int status, JsonNode body) {}

    private final RestClient rest = new RestClient("http://" + Loopback.HOST + ":" + Loopback.freePort(), Map.of());
    private final ServerFolder sandbox;
    private final KafkaRelease release;
    private final ProcessBuilder command;
    private final Kafka kafka;
    private final Map<String, String> settings;

    private ConnectWorker(
            ServerFolder sandbox,
            KafkaRelease release,
            Kafka kafka,
            List<Path> plugins,
            Map<String, String> workerSettings,
            Map<String, String> environment) {
        this.sandbox = sandbox;
        this.release = release;
        Path pluginPath = PluginFolder.create(sandbox.folder().resolve("plugins"), plugins);
        this.kafka = kafka;
        this.settings = WorkerSettings.of(kafka, rest.url(), pluginPath, workerSettings);
        Path config = sandbox.write("worker.properties", settings);
        command = KafkaCommand.of(
                release, List.of(), sandbox, "org.apache.kafka.connect.cli.ConnectDistributed", config.toString());
        command.environment().putAll(environment);
        restart();
    }

    /** A plugin is a zip archive or a folder of jars. The settings go on top of the defaults. */
    public static ConnectWorker start(Kafka kafka, List<Path> plugins, Map<String, String> workerSettings) {
        return start(kafka, plugins, workerSettings, Map.of());
    }

    /** The environment goes on top of this process's own. */
    public static ConnectWorker start(
            Kafka kafka, List<Path> plugins, Map<String, String> workerSettings, Map<String, String> environment) {
        return start(KafkaRelease.NEWEST, kafka, plugins, workerSettings, environment);
    }

    public static ConnectWorker start(
            KafkaRelease release,
            Kafka kafka,
            List<Path> plugins,
            Map<String, String> workerSettings,
            Map<String, String> environment) {
        return ServerFolder.open(
                "connect", sandbox -> new ConnectWorker(sandbox, release, kafka, plugins, workerSettings, environment));
    }

    public String url() {
        return rest.url();
    }

    public String offsetsTopic() {
        return requireNonNull(settings.get("offset.storage.topic"));
    }

    public void deploy(String name, Map<String, String> config) {
        change("POST", "/connectors", Map.of("name", name, "config", config));
    }

    public void delete(String name) {
        change("DELETE", path(name), null);
    }

    /** Waits until the connector has tasks and all are running. Throws with the trace if any part has failed. */
    public void awaitRunning(String name) {
        Optional<String> trace = trace(sandbox.await(
                name + " to run",
                () -> status(name),
                status -> isRunning(status) || trace(status).isPresent()));
        if (trace.isPresent()) {
            throw new IllegalStateException(name + " failed:\n" + trace.get());
        }
    }

    /** Waits until the connector or one of its tasks has failed, and returns the trace. */
    public String awaitFailure(String name) {
        return sandbox.await(name + " to fail", () -> trace(status(name)), Optional::isPresent)
                .orElseThrow();
    }

    /** Does not throw on an error status. A String body is taken as raw JSON. */
    public Response request(String method, String path, @Nullable Object body) {
        HttpResponse<String> response = rest.send(method, path, body);
        return new Response(response.statusCode(), TestJson.parse(response.body()));
    }

    /** Sends SIGKILL. */
    public void kill() {
        sandbox.stop();
    }

    /** Sends SIGSTOP. It still accepts connections, and answers none. */
    public void freeze() {
        sandbox.server().setFrozen(true);
    }

    public void thaw() {
        sandbox.server().setFrozen(false);
    }

    /** Starts again with the same group and port, after killing the worker if it is still alive. */
    public void restart() {
        sandbox.start(command, Duration.ZERO);
        sandbox.awaitStart(() -> rest.answers(release.readyPath));
    }

    /** Everything that the worker has printed, across restarts. */
    public String log() {
        return sandbox.server().log();
    }

    /** How many rebalances it has seen through, which includes stopping the tasks that it lost. */
    public long rebalances() {
        return log().lines()
                .filter(line -> line.contains("Finished starting connectors and tasks"))
                .count();
    }

    /** Throws if a password is in the log, or in any status, trace or offset that the cluster has stored. */
    public void checkForPasswords() {
        Passwords.checkAbsent("The worker's log", log());
        for (String store : List.of("status", "offset")) {
            String topic = Objects.requireNonNull(settings.get(store + ".storage.topic"));
            Passwords.checkAbsent("The topic " + topic, kafka.stored(topic));
        }
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private void change(String method, String path, @Nullable Object body) {
        Response response =
                sandbox.await("a rebalance to end", () -> request(method, path, body), r -> !isRebalancing(r));
        if (response.status() >= 400) {
            throw new IllegalStateException(
                    method + " " + path + " answered " + response.status() + ": " + response.body());
        }
    }

    private JsonNode status(String name) {
        return request("GET", path(name) + "/status", null).body();
    }

    private static String path(String name) {
        return "/connectors" + RestClient.segment(name);
    }

    // A name that is taken gives 409 too, and no wait cures that.
    private static boolean isRebalancing(Response response) {
        return response.status() == 409
                && !response.body().path("message").asText().contains("already exists");
    }

    private static boolean isRunning(JsonNode status) {
        return !status.path("tasks").isEmpty()
                && status.findValuesAsText("state").stream().allMatch("RUNNING"::equals);
    }

    private static Optional<String> trace(JsonNode status) {
        return status.findParents("state").stream()
                .filter(part -> part.path("state").asText().equals("FAILED"))
                .map(part -> part.path("trace").asText())
                .findFirst();
    }
}
