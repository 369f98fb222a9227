// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Other projects' Connect plugins, as folders for {@link ConnectWorker#start}. */
public final class StockPlugins {
    /** The environment variable for Confluent's sinks, which are not on Maven Central. */
    public static final String CONFLUENT = "COUCHFLOW_CONFLUENT_PLUGINS";

    private StockPlugins() {}

    /** {@code io.debezium.connector.jdbc.JdbcSinkConnector}, with the PostgreSQL and MySQL drivers. */
    public static Path debeziumJdbc() {
        return MavenJars.resolve("debezium-jdbc");
    }

    /** The same plugin as its makers pack it, not unpacked. */
    public static Path debeziumJdbcArchive(String version) {
        String name = "debezium-connector-jdbc-" + version + "-plugin";
        return MavenJars.copy(name, "io.debezium:debezium-connector-jdbc:" + version + ":tar.gz:plugin")
                .resolve(name + ".tar.gz");
    }

    /** Google's Pub/Sub connectors, for their definitions only: started, they would call Google. */
    public static Path pubSub() {
        return MavenJars.resolve("pubsub");
    }

    /** The plugins in the folder that {@link #CONFLUENT} names, laid out as a {@code plugin.path}. Without it, none. */
    public static List<Path> confluent() {
        String folder = System.getenv().getOrDefault(CONFLUENT, "");
        if (folder.isEmpty()) {
            return List.of();
        }
        try (Stream<Path> plugins = Files.list(Path.of(folder))) {
            return plugins.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(CONFLUENT + " does not name a folder", e);
        }
    }
}
