// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.couchflow.tables.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the project ships: its plugin archives and its REST payloads. */
final class Project {
    private static final Path ROOT = Path.of("..");

    private record Payload(String name, Map<String, String> config) {}

    private Project() {}

    /** The archive of every module that has packed one. */
    static List<Path> archives() {
        try (Stream<Path> modules = Files.list(ROOT)) {
            return modules.map(module ->
                            module.resolve("target/couchflow-" + module.getFileName() + "-" + Release.VERSION + ".zip"))
                    .filter(Files::exists)
                    .sorted()
                    .toList();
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
