// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** npm's PouchDB Server on loopback, under conda-forge's Node.js. It speaks the protocol of CouchDB 1. */
public final class PouchDbServer extends CouchDbClient implements AutoCloseable {
    private static final String VERSION = "4.2.0";

    private final ServerFolder sandbox;

    private PouchDbServer(ServerFolder sandbox, int port) {
        super("http://admin:" + UniqueNames.unique("pouchsecret") + "@" + Loopback.HOST + ":" + port);
        this.sandbox = sandbox;
        Path bin = CondaForge.install(Cache.ofUser(), "nodejs", "20.20.2").resolve("bin");
        // Its LevelDB comes built, so no package's install script need run.
        Path modules = Cache.ofUser()
                .entry(
                        "pouchdb-server-" + VERSION,
                        (unused, folder) -> command(
                                bin,
                                "npm",
                                "install",
                                "--ignore-scripts",
                                "--no-audit",
                                "--no-fund",
                                "--prefix=" + folder,
                                "pouchdb-server@" + VERSION));
        sandbox.write("config.json", "{\"admins\":{\"" + username() + "\":\"" + password() + "\"}}");
        String program = modules.resolve("node_modules/.bin/pouchdb-server").toString();
        sandbox.start(
                command(bin, "node", program, "--host", Loopback.HOST, "--port", "" + port, "--no-stdout-logs"),
                Duration.ZERO);
        sandbox.awaitStart(this::isUp);
    }

    public static PouchDbServer start() {
        return ServerFolder.open("pouchdb", sandbox -> new PouchDbServer(sandbox, Loopback.freePort()));
    }

    /** Kills the server and starts it again with the same port and data. */
    public void restart() {
        sandbox.restart(() -> {}, this::isUp);
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private boolean isUp() {
        return admin.answers("/_users");
    }

    private static ProcessBuilder command(Path bin, String program, String... arguments) {
        ProcessBuilder command = new ProcessBuilder(bin.resolve(program).toString());
        command.command().addAll(List.of(arguments));
        command.environment().merge("PATH", bin.toString(), (rest, first) -> first + File.pathSeparator + rest);
        return command;
    }
}
