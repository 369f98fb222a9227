// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One KRaft broker on loopback. */
public final class Kafka implements AutoCloseable {
    private static final Supplier<Kafka> SHARED = Suppliers.memoize(Kafka::start);

    private final String address = Loopback.HOST + ":" + Loopback.freePort();
    private final ServerFolder sandbox;
    private int starts;

    private Kafka(ServerFolder sandbox, Map<String, String> overrides, List<Path> classes) {
        this.sandbox = sandbox;
        Map<String, String> settings = new HashMap<>(settings());
        settings.putAll(overrides);
        String config = sandbox.write("server.properties", settings).toString();
        sandbox.run(KafkaCommand.of(
                KafkaRelease.NEWEST,
                classes,
                sandbox,
                "kafka.tools.StorageTool",
                "format",
                "--cluster-id",
                UniqueNames.unique("kafka0"),
                "-c",
                config));
        sandbox.start(KafkaCommand.of(KafkaRelease.NEWEST, classes, sandbox, "kafka.Kafka", config), Duration.ZERO);
        starts++;
        sandbox.awaitStart(this::serves);
    }

    public static Kafka start() {
        return start(Map.of(), List.of());
    }

    /** The settings go on top of the defaults, and may name plugins in the folders of classes. */
    public static Kafka start(Map<String, String> settings, List<Path> classes) {
        return ServerFolder.open("kafka", sandbox -> new Kafka(sandbox, settings, classes));
    }

    /** One broker for the whole JVM. Do not close it. */
    public static Kafka shared() {
        return SHARED.get();
    }

    public String bootstrapServers() {
        return address;
    }

    /** Kills the broker and starts it again with the same port and data. */
    public void restart() {
        restart(() -> {});
    }

    public void restart(Runnable whileStopped) {
        starts++;
        sandbox.restart(whileStopped, this::serves);
    }

    /** It still accepts connections, and answers none. */
    public void freeze() {
        sandbox.server().setFrozen(true);
    }

    public void thaw() {
        sandbox.server().setFrozen(false);
    }

    /** The port opens before the broker serves requests. */
    private boolean serves() {
        return sandbox.server()
                        .log()
                        .lines()
                        .filter(line -> line.contains("Kafka Server started"))
                        .count()
                >= starts;
    }

    /** The first partition's files as text, with the records that later ones replaced. */
    String stored(String topic) {
        StringBuilder text = new StringBuilder();
        try (var segments = Files.newDirectoryStream(sandbox.folder().resolve("data/" + topic + "-0"), "*.log")) {
            for (Path segment : segments) {
                text.append(new String(Files.readAllBytes(segment), UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    @Override
    public void close() {
        sandbox.close();
    }

    private Map<String, String> settings() {
        String controller = Loopback.HOST + ":" + Loopback.freePort();
        return Map.ofEntries(
                entry("process.roles", "broker,controller"),
                entry("node.id", "1"),
                entry("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller),
                entry("advertised.listeners", "PLAINTEXT://" + address),
                entry("controller.listener.names", "CONTROLLER"),
                entry("controller.quorum.voters", "1@" + controller),
                entry("log.dirs", sandbox.folder().resolve("data").toString()),
                entry("offsets.topic.replication.factor", "1"),
                entry("offsets.topic.num.partitions", "1"),
                entry("transaction.state.log.replication.factor", "1"),
                entry("transaction.state.log.min.isr", "1"),
                entry("transaction.state.log.num.partitions", "1"),
                entry("share.coordinator.state.topic.replication.factor", "1"),
                entry("share.coordinator.state.topic.min.isr", "1"),
                entry("group.initial.rebalance.delay.ms", "0"),
                entry("group.min.session.timeout.ms", "1000"));
    }
}
