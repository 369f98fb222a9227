// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.feed.Position;
import io.couchflow.feed.connect.InitialOffsets;
import io.couchflow.json.JsonTree;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A connector, as a worker reports it.
 *
 * @param type {@code source} or {@code sink}
 * @param config as it was posted: a secret is in clear, or a config provider's reference
 */
public record Connector(String name, String type, Map<String, String> config, Part connector, List<Part> tasks) {
    public static final String CLASS = "connector.class";

    /** A worker also takes a class's simple name, with or without its last word. */
    private static final Pattern OUR_SOURCES =
            Pattern.compile("(io\\.couchflow\\.[a-z.]+)?(CouchDb|SyncGateway)Source(Connector)?");

    /**
     * The connector itself, or one of its tasks.
     *
     * @param state such as {@code RUNNING}, {@code FAILED} or {@code UNASSIGNED}
     * @param trace a failure's stack trace, or an empty text
     */
    public record Part(String state, String worker, String trace) {
        public boolean isFailed() {
            return state.equals("FAILED");
        }

        /** The failure's innermost message, on one line. The worker's own wrappers say nothing of the cause. */
        public String cause() {
            if (trace.contains("Unable to determine Dialect without JDBC metadata")) {
                // Debezium's sink only logs the driver's error, and then fails with this one.
                return "The sink cannot connect to its database. Check connection.url, the user and the password. The"
                        + " worker's log has the driver's own error.";
            }
            return trace.lines()
                    .filter(line -> line.startsWith("Caused by: ") && line.indexOf(": ", "Caused by: ".length()) > 0)
                    .reduce((outer, inner) -> inner)
                    .or(() -> trace.lines().findFirst())
                    .orElse("")
                    .replaceFirst("^(Caused by: )?(([\\w$]+\\.)+[\\w$]+: )*", "")
                    .strip();
        }

        private static Part of(JsonTree part) {
            return new Part(part.text("state"), part.text("worker_id"), part.text("trace"));
        }
    }

    static Connector of(String name, JsonTree status, JsonTree config) {
        return new Connector(
                name,
                status.text("type"),
                config.texts(),
                Part.of(status.path("connector")),
                status.path("tasks").elements().stream().map(Part::of).toList());
    }

    /** A connector as it would be with a payload, for a question about its settings. */
    public static Connector unstarted(Payload payload, String type) {
        return new Connector(payload.name(), type, payload.namedConfig(), new Part("", "", ""), List.of());
    }

    /** The class or alias that a config names. */
    public static String pluginOf(Map<String, String> config) {
        return config.getOrDefault(CLASS, "").strip();
    }

    public static boolean isOurSource(Map<String, String> config) {
        return OUR_SOURCES.matcher(pluginOf(config)).matches();
    }

    public Stream<Part> parts() {
        return Stream.concat(Stream.of(connector), tasks.stream());
    }

    public boolean isSink() {
        return type.equals("sink");
    }

    /** Whether this is one of Couchflow's sources, and the other is a sink that reads its topics. */
    public boolean feeds(Connector other) {
        return isOurSource(config) && other.isSink() && SourceTopics.of(config).areReadBy(other.config);
    }

    /** Its offsets, by database, or for a sink by {@code topic-partition}. Another vendor's may hold secrets. */
    public Map<String, Position> positions(List<ConnectClient.Offset> offsets) {
        Secrets secrets = new Secrets(config);
        Map<String, Position> found = new TreeMap<>();
        for (ConnectClient.Offset stored : offsets) {
            Map<String, String> partition = stored.partition();
            Map<String, String> offset = stored.offset();
            if (offset.isEmpty() || InitialOffsets.MATCHING.equals(partition.get("database"))) {
                continue;
            }
            if (isSink()) {
                found.put(
                        partition.get("kafka_topic") + "-" + partition.get("kafka_partition"),
                        Position.of(offset.getOrDefault("kafka_offset", "0")));
            } else if (isOurSource(config) && partition.containsKey("database")) {
                found.put(partition.get("database"), Position.fromOffset(offset));
            } else {
                found.put(secrets.hide(partition.toString()), Position.of(secrets.hide(offset.toString())));
            }
        }
        return found;
    }

    /** Equal for as long as neither the config nor a state changes. */
    public List<Object> situation() {
        return List.of(config, parts().map(Part::state).toList());
    }

    public boolean isRunning() {
        return !tasks.isEmpty() && parts().allMatch(part -> part.state().equals("RUNNING"));
    }

    /** The cause of the first failure, if any part has failed. */
    public Optional<String> failure() {
        return parts().filter(Part::isFailed).map(Part::cause).findFirst();
    }

    /** The config is left out, because it may hold secrets. */
    @Override
    public String toString() {
        return name + " " + parts().map(Part::state).toList();
    }
}
