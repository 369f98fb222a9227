// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The JVM of a {@link Launched} command. As under the launcher, one run saves its classes for the others' start. */
final class ChildJvm {
    /** Several JVMs run the tests at once. */
    private static final Path FOLDER = Path.of(
                    "target/child-jvm", Long.toString(ProcessHandle.current().pid()))
            .toAbsolutePath();

    private static final Path SAVED = FOLDER.resolve("classes.jsa");

    private static String classPath;

    private ChildJvm() {}

    /** All but the command's own arguments. */
    static synchronized List<String> command(Path temporaryFolder) throws IOException {
        if (classPath == null) {
            Files.createDirectories(FOLDER);
            classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .map(ChildJvm::asJar)
                    .collect(joining(File.pathSeparator));
            saveClasses(Files.createTempDirectory(FOLDER, "run"));
        }
        return command(temporaryFolder, "-XX:SharedArchiveFile=" + SAVED);
    }

    private static List<String> command(Path temporaryFolder, String sharing) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@src/main/bin/jvm.options",
                sharing,
                "-Djava.io.tmpdir=" + temporaryFolder,
                "-cp",
                classPath,
                Main.class.getName());
    }

    /** Some JVMs cannot. Without the file, the others only start more slowly. */
    private static void saveClasses(Path folder) throws IOException {
        Files.deleteIfExists(SAVED);
        Database database = CouchDb.shared().createDatabase();
        database.put("{\"_id\":\"a\",\"type\":\"x\",\"list\":[1]}");
        List<String> command = new ArrayList<>(command(folder, "-XX:ArchiveClassesAtExit=" + SAVED));
        command.addAll(Run.arguments(database, folder.resolve("copy.sqlite"), Stream.of("--once", "--split", "type")));
        new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start()
                .onExit()
                .join();
    }

    /** No classes are saved while the class path has a folder. */
    private static String asJar(String entry) {
        if (!Files.isDirectory(Path.of(entry))) {
            return entry;
        }
        String jar =
                FOLDER.resolve(Integer.toHexString(entry.hashCode()) + ".jar").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cf0", jar, "-C", entry, "."))
                .isZero();
        return jar;
    }
}
