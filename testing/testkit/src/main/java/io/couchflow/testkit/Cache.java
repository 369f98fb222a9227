// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Optional;
import java.util.function.BiFunction;

/** Installed programs, kept outside the checkout and shared between JVMs. */
record Cache(Path root) {
    static Cache ofUser() {
        Path home = Path.of(System.getProperty("user.home"));
        return new Cache(variable("COUCHFLOW_CACHE")
                .orElse(variable("XDG_CACHE_HOME")
                        .orElse(home.resolve(".cache"))
                        .resolve("couchflow"))
                .toAbsolutePath());
    }

    /** For what root installs and another user runs: root's home is usually closed to others. */
    static Cache readableByAll() {
        Cache own = ofUser();
        try {
            for (Path folder = own.root; folder != null; folder = folder.getParent()) {
                if (Files.exists(folder)
                        && !Files.getPosixFilePermissions(folder).contains(PosixFilePermission.OTHERS_EXECUTE)) {
                    return new Cache(Path.of("/var/cache/couchflow"));
                }
            }
            return own;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns an entry's folder. If the entry is missing or half finished, the given command fills it first. */
    Path entry(String name, BiFunction<ServerFolder, Path, ProcessBuilder> installer) {
        Path folder = root.resolve(name);
        Path done = folder.resolve(".installed");
        // A file lock keeps out other processes, but throws at a second thread of this one.
        synchronized (Cache.class) {
            try (FileChannel lock =
                    FileChannel.open(Files.createDirectories(root).resolve(name + ".lock"), CREATE, WRITE)) {
                lock.lock();
                if (!Files.exists(done)) {
                    Folders.delete(folder);
                    ServerFolder.open(name, sandbox -> install(sandbox, installer.apply(sandbox, folder), folder))
                            .close();
                    Files.createFile(done);
                }
                return folder;
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot write to " + root + ". Set COUCHFLOW_CACHE to move it.", e);
            }
        }
    }

    private static ServerFolder install(ServerFolder sandbox, ProcessBuilder command, Path folder) {
        System.err.println("Installing " + folder + " (first use only)");
        sandbox.run(command);
        return sandbox;
    }

    static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
