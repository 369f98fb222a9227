// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Creates a MySQL data folder in a sandbox and starts the server. */
record MySqlLauncher(ServerFolder sandbox, int port, String rootPassword) {
    private static final String VERSION = System.getProperty("test.mysql", "9.6");
    // A commit still outlives a killed process, but does not wait for the disk.
    private static final List<String> OPTIONS = List.of(
            "--skip-log-bin",
            "--secure-file-priv=",
            "--performance-schema=OFF",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-doublewrite=OFF");

    void launch() {
        if (Container.engineAvailable()) {
            sandbox.start(() -> new Container(
                    "mysql:" + VERSION,
                    3306,
                    port,
                    container -> container
                            .withEnv("MYSQL_ROOT_PASSWORD", rootPassword)
                            .setCommand(OPTIONS.toArray(String[]::new))));
            return;
        }
        Path program =
                CondaForge.install(Cache.ofUser(), "mysql-server", VERSION).resolve("bin/mysqld");
        Path init = sandbox.write("init.sql", "ALTER USER root@localhost IDENTIFIED BY '" + rootPassword + "';\n");
        sandbox.run(mysqld(program, "--initialize-insecure", "--init-file=" + init));
        sandbox.start(
                mysqld(program, "--bind-address=" + Loopback.HOST, "--port=" + port, "--socket=socket", "--mysqlx=OFF"),
                Duration.ZERO);
    }

    private ProcessBuilder mysqld(Path program, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(
                program.toString(),
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + sandbox.folder().resolve("data"),
                "--tmpdir=" + sandbox.folder());
        command.command().addAll(OPTIONS);
        command.command().addAll(List.of(arguments));
        return command;
    }
}
