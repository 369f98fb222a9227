// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Jars that are fetched on first use, so that a build which needs none downloads none. */
final class MavenJars {
    private MavenJars() {}

    /** Returns a folder with the runtime dependencies of the resource {@code <name>.pom.xml}. */
    static Path resolve(String name) {
        byte[] pom = resource(name + ".pom.xml");
        String hash = UUID.nameUUIDFromBytes(pom).toString().substring(0, 8);
        return Cache.ofUser()
                .entry(
                        name + "-" + hash,
                        (sandbox, folder) -> maven(
                                name,
                                "copy-dependencies",
                                folder,
                                "--file=" + sandbox.write("pom.xml", new String(pom, UTF_8)),
                                "-DincludeScope=runtime"));
    }

    /** Returns a folder with the contents of an archive, given as {@code group:artifact:version:type}. */
    static Path unpack(Cache cache, String name, String artifact) {
        return cache.entry(name, (sandbox, folder) -> maven(name, "unpack", folder, "-Dartifact=" + artifact));
    }

    /** Returns a folder with one file, given as {@code group:artifact:version:type:classifier}. */
    static Path copy(String name, String artifact) {
        return Cache.ofUser().entry(name, (sandbox, folder) -> maven(name, "copy", folder, "-Dartifact=" + artifact));
    }

    private static ProcessBuilder maven(String name, String goal, Path output, String... options) {
        ProcessBuilder command = new ProcessBuilder(
                Programs.require("mvn", "Install Maven, which fetches the jars of " + name + "."),
                "--batch-mode",
                "--no-transfer-progress",
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:" + goal,
                "-DoutputDirectory=" + output);
        command.command().addAll(List.of(options));
        return command;
    }

    private static byte[] resource(String name) {
        try (InputStream in = Objects.requireNonNull(MavenJars.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
