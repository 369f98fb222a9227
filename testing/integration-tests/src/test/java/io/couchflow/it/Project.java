// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.plugin.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the project ships: its plugin archives and its REST payloads. */
final class Project {
    static final Path ROOT = Path.of("../..");

    private static final Pattern SHIPPED_HOST =
            Pattern.compile("//(couchdb|couchbase|sync-gateway|postgres|mysql|elasticsearch)\\b|\\bkafka:9092");

    private record Payload(String name, Map<String, String> config) {}

    private Project() {}

    /** The archive of every module with ServiceLoader entries. */
    static List<Path> archives() {
        return list("").stream()
                .filter(module -> Files.exists(module.resolve("src/main/resources/META-INF/services")))
                .map(module -> archive(module.getFileName().toString()))
                .toList();
    }

    static Path archive(String module) {
        return ROOT.resolve(module + "/target/couchflow-" + module + "-" + Release.VERSION + ".zip");
    }

    /** Unpacks into a new folder, and returns the one folder that the archive holds. */
    static Path unpack(Path archive, Path target) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("enablePosixFileAttributes", true));
                Stream<Path> tree = Files.walk(zip.getPath("/"))) {
            for (Path entry : tree.toList()) {
                Path copy = Files.copy(entry, Path.of(target + entry.toString()));
                if (Files.isRegularFile(entry)) {
                    Files.setPosixFilePermissions(copy, Files.getPosixFilePermissions(entry));
                }
            }
        }
        List<Path> top = list(target.toString());
        assertThat(top).hasSize(1);
        return top.get(0);
    }

    /** Throws if settings still name a host of the shipped payloads, which a worker would look up. */
    static void checkOnLoopback(String settings) {
        Matcher host = SHIPPED_HOST.matcher(settings);
        if (host.find()) {
            throw new AssertionError("A test must replace " + host.group() + " with an address on loopback.");
        }
    }

    /** What a folder of the checkout holds. */
    static List<Path> list(String folder) {
        try (Stream<Path> files = Files.list(ROOT.resolve(folder))) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The settings in {@code config/NAME.json}, free to be changed. */
    static Map<String, String> config(String name) {
        try {
            return new ObjectMapper()
                    .readValue(ROOT.resolve("config/" + name + ".json").toFile(), Payload.class)
                    .config();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
