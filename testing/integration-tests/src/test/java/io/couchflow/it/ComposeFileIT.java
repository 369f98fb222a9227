// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.couchflow.testkit.Compose;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What can be known of docker-compose.yml and the Dockerfile without an engine. */
class ComposeFileIT {
    static final Path FILE = Project.ROOT.resolve("docker-compose.yml");

    private static final String PINNED = "[\\w./-]+:\\S*\\d+\\.\\d+\\S*";
    private static final Pattern HOST = Pattern.compile("(?:://|^(?=\\w+:\\d))([a-z-]+)");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{env:(\\w+)}");
    private static final JsonNode ALL = Compose.config(FILE, "*").path("services");

    static Stream<String> profiles() {
        Stream<String> named = ALL.findValues("profiles").stream()
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::asText);
        return Stream.concat(Stream.of(""), named).distinct();
    }

    static Map<String, String> workerSettings() throws IOException {
        Properties settings = new Properties();
        try (InputStream file = Files.newInputStream(Project.ROOT.resolve("docker/worker.properties"))) {
            settings.load(file);
        }
        return new HashMap<>(Maps.fromProperties(settings));
    }

    @ParameterizedTest
    @MethodSource("profiles")
    void aProfileHasEveryServerAndSecretThatItsPayloadsName(String profile) throws IOException {
        JsonNode services = (profile.isEmpty() ? Compose.config(FILE) : Compose.config(FILE, profile)).path("services");
        List<String> values = services.valueStream()
                .filter(service -> service.at("/command/0").asText().equals("deploy"))
                .flatMap(service -> service.path("command").valueStream().map(JsonNode::asText))
                .filter(argument -> argument.endsWith(".json"))
                .flatMap(file -> Project.config(file.replace(".json", "")).values().stream())
                .toList();
        String allowed = workerSettings().get("config.providers.env.param.allowlist.pattern");

        assertThat(found(HOST, values)).contains("kafka", "couchdb").allMatch(services::has);
        assertThat(found(REFERENCE, values))
                .contains("COUCHDB_PASSWORD")
                .allMatch(variable -> services.at("/connect/environment").has(variable))
                .allMatch(variable -> variable.matches(allowed));
    }

    @Test
    void noWorkerRunsDebeziumsSinkForTwoKindsOfDatabase() {
        List<String> workers = ALL.valueStream()
                .filter(service -> service.at("/command/0").asText().equals("deploy"))
                .filter(service -> service.path("command").toString().matches(".*\"(postgresql|mysql)-sink.json.*"))
                .map(service -> service.at("/command/2").asText())
                .toList();

        assertThat(workers).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aProfileOfTheUsersOwnKeepsThePipeline() {
        assertThat(Compose.config(FILE, "own").path("services").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("kafka", "connect", "couchdb", "couchdb-sample", "postgres", "deploy");
    }

    @Test
    void theCommandsProfileHasNoKafkaButEveryServerAndSecretThatItsFileNames() throws IOException {
        JsonNode services = Compose.configOfService(FILE, "command").path("services");
        Path file = Project.ROOT.resolve("docker/couchflow.properties");
        assertThat(services.fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("command", "couchdb", "couchdb-sample", "postgres");
        assertThat(found(REFERENCE, Files.readAllLines(file)))
                .isNotEmpty()
                .allMatch(services.at("/command/environment")::has);
        assertThat(CommandRun.of(List.of("config", "--config", file.toString(), "--bootstrap-servers", "kafka:9092"))
                        .endedWith(0))
                .contains("//couchdb:5984", "//postgres:5432/");
    }

    @Test
    void everyImageIsPinned() throws IOException {
        List<String> bases =
                found(Pattern.compile("^FROM (\\S+)"), Files.readAllLines(Project.ROOT.resolve("Dockerfile")));

        assertThat(bases).isNotEmpty().allMatch(image -> image.matches(PINNED));
        assertThat(ALL.findValuesAsText("image")).isNotEmpty().allMatch(image -> image.matches(PINNED));
    }

    @Test
    void everyServerHasAHealthCheckAndListensOnLoopbackOnly() {
        assertThat(ALL.findParents("ports")).isNotEmpty().allSatisfy(server -> {
            assertThat(server.at("/healthcheck/test")).isNotEmpty();
            assertThat(server.path("ports"))
                    .allMatch(port -> port.path("host_ip").asText().equals("127.0.0.1"));
        });
    }

    @Test
    void everyMountedFileExists() {
        assertThat(ALL.findParents("bind"))
                .isNotEmpty()
                .allSatisfy(mount ->
                        assertThat(Path.of(mount.path("source").asText())).exists());
    }

    @Test
    void theImageUnpacksEveryPlugin() throws IOException {
        String dockerfile = Files.readString(Project.ROOT.resolve("Dockerfile"));

        assertThat(found(Pattern.compile("for plugin in ([^;]+);"), List.of(dockerfile))
                        .get(0)
                        .split(" ", -1))
                .containsExactlyInAnyOrderElementsOf(Project.archives().stream()
                        .map(archive ->
                                Project.ROOT.relativize(archive).getName(0).toString())
                        .toList());
    }

    private static List<String> found(Pattern pattern, List<String> texts) {
        return texts.stream()
                .flatMap(text -> pattern.matcher(text).results())
                .map(match -> match.group(1))
                .toList();
    }
}
