// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.couchflow.testkit.JmxExporter;
import io.couchflow.testkit.StockPlugins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** The parts of the worker's images that can run without an engine. */
class ImageIT {
    private static final Path RULES = Project.ROOT.resolve("monitoring/jmx-exporter.yml");
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final String dockerfile;

    @TempDir
    Path folder;

    ImageIT() throws IOException {
        dockerfile = Files.readString(Project.ROOT.resolve("Dockerfile"));
    }

    @Test
    void everyDownloadIsCheckedAndTheSumsAreThoseOfMavenCentralsFiles() throws IOException {
        assertThat(found("(?m)^ADD .* (\\S+)$")).isNotEmpty().isEqualTo(found("\"\\$\\w+_SHA512\" (\\S+)"));
        assertThat(found("(?m)^ARG \\w+_SHA512=(.*)")).allMatch(sum -> sum.matches("\\p{XDigit}{128}"));

        assertThat(sha512(StockPlugins.debeziumJdbcArchive(argument("DEBEZIUM"))))
                .isEqualTo(argument("DEBEZIUM_SHA512"));
        assertThat(JmxExporter.jar().toString()).endsWith("-" + argument("JMX_EXPORTER") + ".jar");
        assertThat(sha512(JmxExporter.jar())).isEqualTo(argument("JMX_EXPORTER_SHA512"));
    }

    @Test
    void theExporterTakesWhatStrimziMakesOfItsRules() throws Exception {
        String yaml = Files.readString(RULES);
        String json = new ObjectMapper().writeValueAsString(new YAMLMapper().readValue(yaml, Object.class));
        Path converted = Files.writeString(folder.resolve("metrics-config.json"), json);

        run(new JmxExporter().environment(converted), JAVA, "-version");

        // The exporter reads either with SnakeYAML.
        assertThat(new Yaml().<Object>load(json)).isEqualTo(new Yaml().load(yaml));
    }

    /** A second agent would find its port taken, and end its JVM. */
    @ParameterizedTest
    @ValueSource(strings = {"", "-Dmine=1", "-Dmine=1 AGENT"})
    void onlyTheWorkerLoadsTheExporterAndOnlyOnce(String options) throws Exception {
        assertThat(found("(?m)^ENV (.*)")).noneMatch(variable -> variable.contains("javaagent"));
        assertThat(found("(?m)^CMD (.*)")).singleElement().asString().contains("/opt/couchflow/start-worker.sh");
        Path own = Files.createDirectory(folder.resolve("couchflow"));
        Files.copy(JmxExporter.jar(), own.resolve("jmx-exporter.jar"));
        Files.copy(RULES, own.resolve("jmx-exporter.yml"));
        // Kafka's launcher is in no Maven artifact. It too puts KAFKA_OPTS on the JVM's command line.
        Path launcher = Files.createDirectories(folder.resolve("kafka/bin")).resolve("connect-distributed.sh");
        Files.writeString(launcher, "#!/bin/sh\necho $KAFKA_OPTS \"$@\"\nexec '" + JAVA + "' $KAFKA_OPTS -version\n");
        assertThat(launcher.toFile().setExecutable(true)).isTrue();
        String address = new JmxExporter().address();
        String script = Files.readString(Project.ROOT.resolve("docker/start-worker.sh"))
                .replace("/opt/", folder + "/")
                .replace("=9404:", "=" + address + ":");
        String agent = "-javaagent:" + own + "/jmx-exporter.jar=" + address + ":" + own + "/jmx-exporter.yml";

        String output = run(Map.of("KAFKA_OPTS", options.replace("AGENT", agent)), "sh", "-c", script);

        assertThat(output)
                .startsWith((options.isEmpty() ? "" : "-Dmine=1 ") + agent + " " + own + "/worker.properties");
    }

    private static String run(Map<String, String> environment, String... words) throws Exception {
        ProcessBuilder command = new ProcessBuilder(words).redirectErrorStream(true);
        command.environment().putAll(environment);
        Process process = command.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private String argument(String name) {
        return found("(?m)^ARG " + name + "=(.*)").get(0);
    }

    private List<String> found(String pattern) {
        return Pattern.compile(pattern)
                .matcher(dockerfile)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static String sha512(Path file) throws IOException {
        return MoreFiles.asByteSource(file).hash(Hashing.sha512()).toString();
    }
}
