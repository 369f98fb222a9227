// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Creates a PostgreSQL cluster in a sandbox and starts it. */
record PostgresLauncher(Sandbox sandbox, int port, String username, String password) {
    private static final String VERSION = "18";
    private static final List<String> INITDB_OPTIONS = List.of("--encoding=UTF8", "--no-locale", "--no-sync");
    private static final boolean ROOT = System.getProperty("user.name", "").equals("root");
    private static final int NOBODY = 65534;

    void launch() {
        if (Container.engineAvailable()) {
            sandbox.start(() -> new Container(
                    "postgres:" + VERSION,
                    5432,
                    port,
                    container -> container
                            .withEnv("POSTGRES_USER", username)
                            .withEnv("POSTGRES_PASSWORD", password)
                            .withEnv("POSTGRES_INITDB_ARGS", String.join(" ", INITDB_OPTIONS))));
        } else {
            launchProcess();
        }
    }

    private void launchProcess() {
        Path bin = CondaForge.install(ROOT ? Cache.readableByAll() : Cache.ofUser(), "postgresql", VERSION)
                .resolve("bin");
        Path passwordFile = sandbox.write("password", password);
        if (ROOT) {
            giveToNobody(sandbox.folder(), passwordFile);
        }
        ProcessBuilder initdb = command(
                bin.resolve("initdb"),
                "--pgdata=data",
                "--auth=scram-sha-256",
                "--username=" + username,
                "--pwfile=" + passwordFile);
        initdb.command().addAll(INITDB_OPTIONS);
        sandbox.run(initdb);
        // SIGKILL alone would leak the server's shared memory.
        sandbox.start(
                command(bin.resolve("postgres"), "-D", "data", "-h", Loopback.HOST, "-p", "" + port, "-k", ""),
                Duration.ofSeconds(10));
    }

    // PostgreSQL refuses to run as root.
    private static ProcessBuilder command(Path program, String... arguments) {
        List<String> words = new ArrayList<>();
        if (ROOT) {
            words.add(Programs.require("setpriv", "Install util-linux, or run the tests as a user other than root."));
            words.addAll(List.of("--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        words.add(program.toString());
        words.addAll(List.of(arguments));
        return new ProcessBuilder(words);
    }

    private static void giveToNobody(Path... paths) {
        try {
            for (Path path : paths) {
                Files.setAttribute(path, "unix:uid", NOBODY);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
