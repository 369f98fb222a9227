// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.connect;

import io.couchflow.feed.connect.TransformChain;
import io.couchflow.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds payloads that are valid by themselves, but not beside or in place of what a cluster has. */
final class DeployConflicts {
    private DeployConflicts() {}

    /** A line for each. */
    static List<String> find(List<Payload> payloads, List<Connector> existing) {
        List<String> problems = new ArrayList<>(TopicOverlaps.find(payloads, existing));
        Map<String, Map<String, String>> before = new TreeMap<>();
        existing.forEach(connector -> before.put(connector.name(), connector.config()));
        Map<String, Map<String, String>> after = new TreeMap<>(before);
        payloads.forEach(payload -> after.put(payload.name(), payload.config()));
        for (Payload payload : payloads) {
            Map<String, String> present = before.getOrDefault(payload.name(), Map.of());
            if (turnsRowsIntoDocuments(present, payload.config())) {
                problems.add("The topics of " + Json.quote(payload.name()) + " hold rows, and this payload would go on"
                        + " from its offsets with documents. Deploy it as a new pipeline, under another --name.");
            }
            String dialect = debeziumDialect(payload.config());
            if (!dialect.isEmpty() && !dialect.equals(debeziumDialect(present))) {
                after.keySet().stream()
                        .filter(other ->
                                !List.of("", dialect).contains(debeziumDialect(after.getOrDefault(other, Map.of()))))
                        .findFirst()
                        .ifPresent(
                                other -> problems.add(
                                        Json.quote(payload.name()) + " and " + Json.quote(other)
                                                + " write to different kinds of database, and on one worker Debezium's sink would give"
                                                + " one the other's column types. Use Confluent's sink or another cluster for one of them."));
            }
        }
        return problems;
    }

    private static boolean turnsRowsIntoDocuments(Map<String, String> present, Map<String, String> wanted) {
        return Connector.isOurSource(present)
                && TransformChain.of(present).flatten().isPresent()
                && TransformChain.of(wanted).flatten().isEmpty()
                && !TransformChain.of(wanted).routeSettings().isEmpty();
    }

    /** Debezium's types are singletons, which keep the dialect of the task that started last. Empty for other connectors. */
    private static String debeziumDialect(Map<String, String> config) {
        String url = config.getOrDefault("connection.url", "").strip();
        return SinkPayload.isDebezium(config) && url.startsWith("jdbc:") ? url.split(":", -1)[1] : "";
    }
}
