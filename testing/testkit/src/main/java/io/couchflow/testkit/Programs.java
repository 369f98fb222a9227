// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Finds programs on the PATH. */
final class Programs {
    private Programs() {}

    static Optional<String> find(String name) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .map(Path::toString)
                .findFirst();
    }

    static String require(String name, String remedy) {
        return find(name).orElseThrow(() -> new IllegalStateException(name + " is not on the PATH. " + remedy));
    }
}
