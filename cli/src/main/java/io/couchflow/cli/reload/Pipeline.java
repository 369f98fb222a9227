// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.reload;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.connect.Payload;
import io.couchflow.cli.connect.SourceTopics;
import io.couchflow.feed.FeedSettings;
import io.couchflow.feed.connect.TransformChain;
import io.couchflow.feed.lag.TopicLags;
import io.couchflow.json.Json;
import io.couchflow.tables.catalog.CatalogTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/**
 * A source connector and the sinks that read its topics, with the settings that they are to have.
 *
 * @param sinks sorted by name
 * @param present the settings that they have now, by name
 */
record Pipeline(Payload source, List<Payload> sinks, Map<String, Map<String, String>> present) {
    /** Refuses new payloads that would make another pipeline, whose tables a reload could not take over. */
    static Pipeline of(String name, List<Connector> connectors, List<Payload> given) {
        Map<String, Map<String, String>> present = new TreeMap<>();
        connectors.forEach(connector -> present.put(connector.name(), connector.config()));
        Map<String, String> running = present.getOrDefault(name, Map.of());
        if (!Connector.isOurSource(running)) {
            Set<String> sources =
                    Maps.filterValues(present, Connector::isOurSource).keySet();
            // The name is not repeated, since it may be a secret in the wrong place.
            throw new ConfigException("The worker has no Couchflow source of that name. It has "
                    + (sources.isEmpty() ? "none" : Json.quote(String.join(", ", sources))) + ".");
        }
        SourceTopics topics = SourceTopics.of(running);
        present.entrySet().removeIf(other -> !other.getKey().equals(name) && !topics.areReadBy(other.getValue()));
        Map<String, Payload> wanted = new TreeMap<>();
        present.forEach((connector, config) -> wanted.put(connector, new Payload(connector, config)));
        for (Payload payload : given) {
            if (wanted.put(payload.name(), payload) == null) {
                throw new ConfigException(Json.quote(payload.name()) + " is neither " + Json.quote(name)
                        + " nor a sink that reads its topics. Deploy it by itself.");
            }
        }
        Pipeline pipeline = new Pipeline(requireNonNull(wanted.remove(name)), List.copyOf(wanted.values()), present);
        pipeline.requireSameTables(running);
        return pipeline;
    }

    private void requireSameTables(Map<String, String> running) {
        if (!tablesOf(running).equals(tablesOf(source.config()))) {
            throw new ConfigException(
                    "The new payload of " + Json.quote(source.name()) + " has another topic.prefix, topic.shared or"
                            + " catalog.topic, or adds or removes FlattenDocument. That makes other topics and tables: deploy it as a new pipeline.");
        }
        for (Payload sink : sinks) {
            if (!splitOn(present(sink)).equals(splitOn(sink.config()))) {
                throw new ConfigException(
                        "The split on the sink " + Json.quote(sink.name()) + " cannot change in place, since no"
                                + " record would reach its old tables. Deploy a new pipeline, with the split on the source.");
            }
        }
    }

    /** The split of a connector's FlattenDocument. */
    static Map<String, String> splitOn(Map<String, String> connector) {
        TransformChain chain = TransformChain.of(connector);
        String names = "split\\.(field|id\\.pattern)";
        Map<String, String> routed = only(chain.routeSettings(), names);
        return routed.isEmpty() ? only(chain.flattenSettings(), names) : routed;
    }

    /** The settings whose names match, unless they are blank. */
    static Map<String, String> only(Map<String, String> settings, String names) {
        return Maps.filterEntries(
                settings,
                setting ->
                        setting.getKey().matches(names) && !setting.getValue().isBlank());
    }

    boolean changesMasks() {
        return !beforeTopics(source.config(), "mask.*").equals(beforeTopics(present(source), "mask.*"));
    }

    /** The settings whose names match: a source's own, and those of its RouteDocument. */
    static List<Map.Entry<String, String>> beforeTopics(Map<String, String> source, String names) {
        return Stream.of(source, TransformChain.of(source).routeSettings())
                .flatMap(settings -> new TreeMap<>(only(settings, names)).entrySet().stream())
                .toList();
    }

    private static List<Object> tablesOf(Map<String, String> source) {
        TransformChain chain = TransformChain.of(source);
        return List.of(
                settings(source).topic("*"),
                chain.flatten().isPresent(),
                chain.catalog().map(CatalogTopic::name).orElse(CatalogTopic.DEFAULT_NAME));
    }

    FeedSettings settings() {
        return settings(source.config());
    }

    private static FeedSettings settings(Map<String, String> source) {
        return new FeedSettings(new AbstractConfig(FeedSettings.define(new ConfigDef()), source, false));
    }

    TransformChain chain() {
        return TransformChain.of(source.config());
    }

    /** Whether the source makes the rows, so that its topics hold them with their columns' types. */
    boolean carriesRows() {
        return chain().flatten().isPresent();
    }

    /** Until the reload ends, a sink reads its former topics too, which get the tombstones of a former split. */
    List<Payload> sinksDuringReload() {
        return sinks.stream()
                .map(sink -> {
                    String wanted = subscription(sink.config());
                    String before = subscription(present(sink));
                    if (wanted.equals(before)) {
                        return sink;
                    }
                    Map<String, String> config = new HashMap<>(sink.config());
                    config.remove(TopicLags.TOPICS);
                    config.put(
                            TopicLags.TOPICS_REGEX, before.startsWith(wanted + "|") ? before : wanted + "|" + before);
                    return new Payload(sink.name(), config);
                })
                .toList();
    }

    private static String subscription(Map<String, String> sink) {
        String regex = sink.getOrDefault(TopicLags.TOPICS_REGEX, "").strip();
        return regex.isEmpty()
                ? Splitter.on(',')
                        .trimResults()
                        .splitToStream(sink.getOrDefault(TopicLags.TOPICS, ""))
                        .map(Pattern::quote)
                        .collect(joining("|"))
                : regex;
    }

    Map<String, String> present(Payload connector) {
        return requireNonNull(present.get(connector.name()));
    }
}
