// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Creates a PostgreSQL cluster in a sandbox and starts it. */
record PostgresLauncher(ServerFolder sandbox, int port, String username, String password) {
    private static final String VERSION = System.getProperty("test.postgresql", "18");
    private static final List<String> INITDB_OPTIONS = List.of("--encoding=UTF8", "--no-locale", "--no-sync");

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
        Path bin = CondaForge.install(NotRoot.cache(), "postgresql", VERSION).resolve("bin");
        Path passwordFile = sandbox.write("password", password);
        NotRoot.handOver(sandbox);
        ProcessBuilder initdb = NotRoot.command(
                bin.resolve("initdb"),
                "--pgdata=data",
                "--auth=scram-sha-256",
                "--username=" + username,
                "--pwfile=" + passwordFile);
        initdb.command().addAll(INITDB_OPTIONS);
        sandbox.run(initdb);
        // SIGKILL alone would leak the server's shared memory.
        sandbox.start(
                NotRoot.command(bin.resolve("postgres"), "-D", "data", "-h", Loopback.HOST, "-p", "" + port, "-k", ""),
                Duration.ofSeconds(10));
    }
}
