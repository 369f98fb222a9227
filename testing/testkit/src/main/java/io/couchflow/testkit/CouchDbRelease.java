// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The folder that CouchDB runs from: the one in {@value #VARIABLE}, or else conda-forge's build. */
final class CouchDbRelease {
    private static final String VARIABLE = "COUCHFLOW_COUCHDB_HOME";

    private CouchDbRelease() {}

    static Optional<Path> chosen() {
        return Cache.variable(VARIABLE).map(Path::toAbsolutePath);
    }

    static String startScript() {
        return home().resolve("bin/couchdb").toString();
    }

    /** A program of the Erlang runtime that the release brings. */
    static String erlangProgram(String name) {
        try {
            String runtime =
                    Files.readString(home().resolve("releases/start_erl.data")).split(" ", 2)[0];
            return home().resolve("erts-" + runtime + "/bin/" + name).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path home() {
        Path home = chosen().orElseGet(() ->
                CondaForge.install(Cache.ofUser(), "couchdb", "3.3.1").resolve("lib/couchdb"));
        if (!Files.exists(home.resolve("etc/default.ini"))) {
            throw new IllegalStateException(home + " is not a CouchDB release. Set " + VARIABLE
                    + " to the folder that holds bin/couchdb and etc/default.ini.");
        }
        return home;
    }
}
