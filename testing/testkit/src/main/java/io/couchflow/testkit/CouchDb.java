// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.google.common.base.Suppliers;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A single-node CouchDB on loopback. */
public final class CouchDb extends CouchDbClient implements AutoCloseable {
    private static final Supplier<CouchDb> SHARED = Suppliers.memoize(CouchDb::start);

    private final ServerFolder sandbox;
    private final CouchDbLauncher launcher;

    private CouchDb(ServerFolder sandbox) {
        super("http://admin:" + UniqueNames.unique("couchsecret") + "@" + Loopback.HOST + ":" + Loopback.freePort());
        this.sandbox = sandbox;
        boolean docker = CouchDbRelease.chosen().isEmpty() && Container.engineAvailable();
        // A node with no -name opens no port for Erlang distribution.
        launcher = new CouchDbLauncher(sandbox, URI.create(url()).getPort(), docker, "", username(), password());
        launcher.configure("[couchdb]\nsingle_node = true\n");
        launch();
    }

    public static CouchDb start() {
        return ServerFolder.open("couchdb", CouchDb::new);
    }

    /** One server for the whole JVM. Do not close it. */
    public static CouchDb shared() {
        return SHARED.get();
    }

    /** It still accepts connections, and answers none. */
    public void freeze() {
        sandbox.server().setFrozen(true);
    }

    public void thaw() {
        sandbox.server().setFrozen(false);
    }

    /** Kills the server and starts it again with the same port and data. */
    public void restart() {
        restart(data -> {});
    }

    /** Restarts, and hands over the data folder in between. */
    public void restart(Consumer<Path> whileStopped) {
        sandbox.stop();
        try {
            whileStopped.accept(launcher.dataFolder());
        } finally {
            launch();
        }
    }

    Path dataFolder() {
        return launcher.dataFolder();
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private void launch() {
        launcher.launch();
        // A single node creates its system databases after it has begun to listen.
        sandbox.awaitStart(() -> admin.answers("/_users") && admin.answers("/_replicator"));
    }
}
