// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lays out a worker's {@code plugin.path}, in which each subfolder gets a class loader of its own. */
final class PluginFolder {
    private PluginFolder() {}

    static Path create(Path folder, List<Path> plugins) {
        try {
            Files.createDirectories(folder);
            for (int i = 0; i < plugins.size(); i++) {
                Path plugin = plugins.get(i).toRealPath();
                Path target = folder.resolve(i + "-" + plugin.getFileName());
                if (Files.isDirectory(plugin)) {
                    copy(plugin, target);
                } else {
                    unpack(plugin, Path.of(target + ".d"));
                }
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot install the plugins " + plugins + ". Are they built?", e);
        }
    }

    private static void unpack(Path archive, Path target) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            copy(zip.getPath("/"), target);
        }
    }

    private static void copy(Path source, Path target) throws IOException {
        try (Stream<Path> tree = Files.walk(source)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                Path copy = target.resolve(source.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }
}
