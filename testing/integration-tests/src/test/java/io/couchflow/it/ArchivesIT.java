// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import io.couchflow.plugin.Release;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The archives, as a user finds them after unpacking. */
class ArchivesIT {
    private static final Map<String, String> SERVICES = Map.of(
            "source", "META-INF/services/org.apache.kafka.connect.source.SourceConnector",
            "sink", "META-INF/services/org.apache.kafka.connect.sink.SinkConnector",
            "transform", "META-INF/services/org.apache.kafka.connect.transforms.Transformation");

    @TempDir
    private Path folder;

    @ParameterizedTest
    @MethodSource("io.couchflow.it.Project#archives")
    void aPluginIsAConfluentHubArchiveWithoutTheWorkersLibraries(Path archive) throws IOException {
        Path home = unpack(archive);
        assertSumAndLicences(archive, home);

        String text = Files.readString(home.resolve("manifest.json"));
        JsonNode manifest = new ObjectMapper().readTree(text);
        String name = manifest.at("/owner/username").asText() + "-"
                + manifest.path("name").asText() + "-"
                + manifest.path("version").asText();
        assertThat(text).doesNotContain("${");
        assertThat(manifest.path("title").asText()).startsWith("Couchflow ");
        assertThat(archive).hasFileName(name + ".zip");
        assertThat(home).hasFileName(name);

        assertThat(entries(home.resolve("lib/" + name + ".jar")))
                .contains(SERVICES.get(manifest.at("/component_types/0").asText()));
        assertThat(jars(home))
                .allSatisfy(jar -> assertThat(entries(jar))
                        .as("%s", jar.getFileName())
                        .noneMatch(entry -> entry.startsWith("org/apache/kafka/") || entry.startsWith("org/slf4j/")));
    }

    @Test
    void theCommandCopiesADatabaseThroughALinkFromAnotherFolder() throws Exception {
        Path home = unpack(Project.archive("cli"));
        assertSumAndLicences(Project.archive("cli"), home);
        assertThat(home).hasFileName("couchflow-" + Release.VERSION);
        assertThat(home.resolve("bin/couchflow.cmd")).content().startsWith("@echo off\r\n");

        Database db = CouchDb.shared().createDatabase();
        db.put("{\"_id\":\"a\",\"größe\":\"xl\",\"n\":7}");
        Path work = Files.createDirectory(folder.resolve("work"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder.relativize(home.resolve("bin/couchflow")));
        // Through a file, so that the bytes do not depend on this JVM's own locale.
        Files.writeString(work.resolve("run"), "exec \"$1\" --once --db " + db.name() + " --split größe\n");
        ProcessBuilder command = new ProcessBuilder("sh", "run", link.toString()).directory(work.toFile());
        command.environment()
                .putAll(Map.of(
                        "LC_ALL",
                        "C",
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "COUCH_URL",
                        CouchDb.shared().urlWithCredentials()));
        command.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT.*"));
        command.environment().put("COUCHFLOW_CACHE", folder.resolve("cache").toString());
        assertThat(run(command, 0)).contains("after 1 change").doesNotContain("[warning]");
        assertThat(run(command, 0)).contains("after 0 changes").doesNotContain("[warning]");

        // The first run has saved its classes, if this JVM can. A power failure may cut that file short.
        if (Files.exists(Path.of(System.getProperty("java.home"), "lib/server/classes.jsa"))) {
            Path saved =
                    Project.list(folder.resolve("cache/classes").toString()).get(0);
            assertThat(saved).hasExtension("jsa");
            byte[] classes = Files.readAllBytes(saved);
            Files.delete(saved);
            Files.write(saved, Arrays.copyOf(classes, classes.length / 5));
            assertThat(run(command, 0)).contains("after 0 changes");
        }

        try (Connection file = DriverManager.getConnection("jdbc:sqlite:" + work.resolve("couchflow.sqlite"));
                ResultSet row =
                        file.createStatement().executeQuery("SELECT n FROM " + db.name() + "_xl WHERE id = 'a'")) {
            assertThat(row.getInt("n")).isEqualTo(7);
        }
    }

    @Test
    void systemdFindsNoFaultInTheUnit() throws Exception {
        Path analyze = Path.of("/usr/bin/systemd-analyze");
        assumeTrue(Files.isExecutable(analyze), "systemd-analyze is not installed.");
        Path home = unpack(Project.archive("cli"));
        Path unit = home.resolve("systemd/couchflow.service");
        Files.writeString(
                unit, Files.readString(unit).replace("/opt/couchflow/bin/couchflow", "\"" + home + "/bin/couchflow\""));
        ProcessBuilder verify = new ProcessBuilder(analyze.toString(), "verify", unit.toString());
        // A key that it does not know is only a warning.
        assertThat(run(verify, 0)).doesNotContain("couchflow.service");
    }

    @Test
    void theCommandSaysWhenJavaIsMissingOrTooOld() throws Exception {
        ProcessBuilder command = new ProcessBuilder(
                unpack(Project.archive("cli")).resolve("bin/couchflow").toString());
        Path java = folder.resolve("java");
        command.environment().put("JAVA_HOME", java.toString());
        assertThat(run(command, 1)).startsWith("couchflow: Java 17 or later is needed");

        Files.createFile(Files.createDirectories(java.resolve("bin")).resolve("java"))
                .toFile()
                .setExecutable(true);
        Files.writeString(java.resolve("release"), "JAVA_VERSION=\"11.0.2\"\n");
        assertThat(run(command, 1)).contains("is older than Java 17");
    }

    private static String run(ProcessBuilder command, int exitCode) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exitCode);
        return output;
    }

    private static void assertSumAndLicences(Path archive, Path home) throws IOException {
        assertThat(Path.of(archive + ".sha512"))
                .hasContent(Hashing.sha512().hashBytes(Files.readAllBytes(archive)) + "  " + archive.getFileName());
        assertThat(home.resolve("doc/LICENSE")).content().contains("Apache License");
        assertThat(home.resolve("doc/licenses/jackson-core/META-INF/NOTICE")).isNotEmptyFile();
        assertThat(home.resolve("doc/THIRD-PARTY.txt"))
                .content()
                .contains(jars(home).stream()
                        .map(jar -> jar.getFileName().toString())
                        .filter(name -> !name.startsWith("couchflow-"))
                        .map(name -> ":" + name.replaceFirst("-\\d.*", "\n"))
                        .toList());
    }

    /** Returns the archive's one top folder. */
    private Path unpack(Path archive) throws IOException {
        return Project.unpack(archive, folder.resolve("with a space"));
    }

    private static List<Path> jars(Path home) {
        return Project.list(home.resolve("lib").toString());
    }

    private static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
