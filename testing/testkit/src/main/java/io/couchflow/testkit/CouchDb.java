// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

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

    /** Drops a database, and returns what puts its files back, as a restore from a fresh backup would. */
    public Runnable dropWithBackup(Database database) {
        String mapPath = "/_node/_local/_dbs" + database.path();
        ObjectNode shardMap = (ObjectNode) request("GET", mapPath, null);
        shardMap.remove("_rev");
        Map<Path, byte[]> files = new HashMap<>();
        try (Stream<Path> all = Files.walk(dataFolder().resolve("shards"))) {
            for (Path file : all.toList()) {
                if (file.getFileName().toString().startsWith(database.name() + ".")) {
                    files.put(file, Files.readAllBytes(file));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        database.drop();
        return () -> {
            try {
                for (Map.Entry<Path, byte[]> file : files.entrySet()) {
                    Files.write(file.getKey(), file.getValue());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            request("PUT", mapPath, shardMap.toString());
        };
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
