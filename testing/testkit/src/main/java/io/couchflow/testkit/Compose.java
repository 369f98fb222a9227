// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Docker Compose as a reader of its file, for which it needs no engine. */
public final class Compose {
    private Compose() {}

    /** The file as Compose understands it, with its variables' defaults. The profile {@code *} stands for all. */
    public static JsonNode config(Path file, String... profiles) {
        return config(file, List.of(profiles), List.of());
    }

    /** Only what {@code docker compose up SERVICE} starts. */
    public static JsonNode configOfService(Path file, String service) {
        return config(file, List.of(), List.of(service));
    }

    private static JsonNode config(Path file, List<String> profiles, List<String> services) {
        List<String> words = new ArrayList<>(
                Container.engineAvailable()
                        ? List.of("docker", "compose")
                        : List.of(CondaForge.install(Cache.ofUser(), "docker-compose", "5.5.1")
                                .resolve("bin/docker-compose")
                                .toString()));
        for (String profile : profiles) {
            words.add("--profile=" + profile);
        }
        try (ServerFolder sandbox = ServerFolder.open("compose", opened -> opened)) {
            Path output = sandbox.folder().resolve("config.json");
            words.addAll(List.of("--file=" + file.toAbsolutePath(), "config", "--format=json", "--output=" + output));
            words.addAll(services);
            sandbox.run(new ProcessBuilder(words));
            return TestJson.parse(Files.readString(output));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
