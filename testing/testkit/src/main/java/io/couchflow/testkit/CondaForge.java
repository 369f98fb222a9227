// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.util.List;

/** Programs for tests, and the servers for machines with no Docker engine. */
final class CondaForge {
    private CondaForge() {}

    /** Returns the prefix that the package is installed under, with any others that it needs and does not declare. */
    static Path install(Cache cache, String name, String version, String... others) {
        String remedy =
                "To run " + name + " for tests, install micromamba. Docker can stand in for the databases only.";
        return cache.entry(name + "-" + version, (sandbox, prefix) -> {
            ProcessBuilder command = new ProcessBuilder(
                    Programs.require("micromamba", remedy),
                    "create",
                    "--yes",
                    "--prefix=" + prefix,
                    "--override-channels",
                    "--channel=conda-forge",
                    name + "=" + version);
            command.command().addAll(List.of(others));
            return command;
        });
    }
}
