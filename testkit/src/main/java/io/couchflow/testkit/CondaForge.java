// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;

/** Server builds for machines with no Docker engine. */
final class CondaForge {
    private CondaForge() {}

    /** Returns the prefix that the package is installed under. */
    static Path install(Cache cache, String name, String version) {
        String remedy = "To run " + name + " for tests, install and start Docker, or install micromamba.";
        return cache.entry(
                name + "-" + version,
                (sandbox, prefix) -> new ProcessBuilder(
                        Programs.require("micromamba", remedy),
                        "create",
                        "--yes",
                        "--prefix=" + prefix,
                        "--override-channels",
                        "--channel=conda-forge",
                        name + "=" + version));
    }
}
