// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Finds where a pipeline that is about to be deployed would share topics with another, and so put documents into a target
 * that they were not meant for. A source or a sink that is deployed alone is meant to join what is there.
 */
final class TopicOverlaps {
    private final Map<String, Map<String, String>> before = new HashMap<>();
    private final Map<String, Map<String, String>> after = new TreeMap<>();
    private final Set<String> deployed;

    private TopicOverlaps(List<Payload> payloads, List<Connector> existing) {
        existing.forEach(connector -> before.put(connector.name(), connector.config()));
        after.putAll(before);
        payloads.forEach(payload -> after.put(payload.name(), payload.config()));
        deployed = payloads.stream().map(Payload::name).collect(Collectors.toSet());
    }

    /** A line for each. */
    static List<String> find(List<Payload> payloads, List<Connector> existing) {
        boolean pipeline = payloads.stream().anyMatch(payload -> Connector.isOurSource(payload.config()))
                && payloads.stream().anyMatch(payload -> isSink(payload.config()));
        return pipeline ? new TopicOverlaps(payloads, existing).find() : List.of();
    }

    private List<String> find() {
        List<String> problems = new ArrayList<>();
        for (String source : after.keySet()) {
            List<String> sinks = after.keySet().stream()
                    .filter(sink -> reads(after, sink, source))
                    .toList();
            Set<String> intended = sinks.stream()
                    .filter(sink -> deployed.contains(sink) == deployed.contains(source) || reads(before, sink, source))
                    .map(this::target)
                    .collect(Collectors.toSet());
            sinks.stream()
                    .filter(sink -> !intended.contains(target(sink)))
                    .forEach(sink -> problems.add(explain(sink, source)));
        }
        return problems;
    }

    private String explain(String sink, String source) {
        return (deployed.contains(sink) ? "The sink " : "The existing sink ") + Json.quote(sink)
                + " would also take the topics of " + Json.quote(source) + " to its target. Give this pipeline a"
                + " topic.prefix of its own, or narrow that sink's topics.regex. If it is meant to, deploy "
                + Json.quote(deployed.contains(sink) ? sink : source) + " by itself first.";
    }

    private static boolean reads(Map<String, Map<String, String>> configs, String sink, String source) {
        Map<String, String> writer = configs.getOrDefault(source, Map.of());
        Map<String, String> reader = configs.getOrDefault(sink, Map.of());
        return isSink(reader)
                && Connector.isOurSource(writer)
                && SourceTopics.of(writer).areReadBy(reader);
    }

    /** Sinks that cannot be shown to share a target are taken not to. */
    private String target(String sink) {
        return after.getOrDefault(sink, Map.of())
                .getOrDefault("connection.url", sink)
                .strip();
    }

    private static boolean isSink(Map<String, String> config) {
        return config.containsKey("topics") || config.containsKey("topics.regex");
    }
}
