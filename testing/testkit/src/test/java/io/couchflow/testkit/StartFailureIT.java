// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartFailureIT {
    @TempDir
    Path folder;

    @Test
    void saysWhatToInstallWithNeitherDockerNorMicromamba() {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                StartsCouchDb.class.getName());
        java.environment().clear();
        java.environment().put("PATH", folder.toString());
        java.environment().put("COUCHFLOW_CACHE", folder.toString());
        ChildProcess process = new ChildProcess(java, folder.resolve("log"), Duration.ZERO);

        assertThat(process.succeedsWithin(Duration.ofMinutes(1))).isFalse();
        assertThat(process.log()).contains("install micromamba. Docker can stand in");
    }

    @Test
    void quotesTheLogOfAServerThatExits() {
        try (ServerFolder sandbox = ServerFolder.open("broken", opened -> opened)) {
            sandbox.start(new ProcessBuilder("sh", "-c", "echo disk is full; exit 1"), Duration.ZERO);

            assertThatThrownBy(() -> sandbox.awaitStart(() -> false)).hasMessageContaining("disk is full");
        }
    }

    @Test
    void redoesAnInstallThatDidNotFinishAndThenKeepsIt() {
        Cache cache = new Cache(folder);
        assertThatThrownBy(() -> install(cache, "mkdir \"$0\" && touch \"$0/half\" && false"))
                .hasMessageContaining("failed");
        install(cache, "mkdir \"$0\" && touch \"$0/whole\"");

        Path entry = install(cache, "false");
        assertThat(entry.resolve("whole")).exists();
        assertThat(entry.resolve("half")).doesNotExist();
    }

    private static Path install(Cache cache, String script) {
        return cache.entry("tool", (sandbox, target) -> new ProcessBuilder("sh", "-c", script, target.toString()));
    }

    static final class StartsCouchDb {
        public static void main(String[] args) {
            CouchDb.start().close();
        }
    }
}
