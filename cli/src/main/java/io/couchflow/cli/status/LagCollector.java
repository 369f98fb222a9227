// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.options.KafkaSettings;
import io.couchflow.errors.CouchflowException;
import io.couchflow.feed.Position;
import io.couchflow.feed.health.Health;
import io.couchflow.feed.health.Problem;
import io.couchflow.feed.lag.LagRequest;
import io.couchflow.feed.lag.LagResponse;
import io.couchflow.feed.lag.TopicLags;
import io.couchflow.tables.TableSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds out how far connectors are behind, by a {@link LagRequest} to the worker. */
public final class LagCollector {
    public static final String NO_BROKERS = "No connector names Kafka's brokers.";
    public static final String NO_TOPICS = "Kafka has none of its topics.";

    private static final String OVERRIDE = "consumer.override.";
    private static final String COUCHDB_SOURCE = "io.couchflow.couchdb.CouchDbSourceConnector";
    private static final Problem OLD_PLUGIN = new Problem(
            Health.UNKNOWN, "The worker's Couchflow plugin does not know this release's question.", "Upgrade it.");

    private final ConnectClient worker;
    private final Map<String, String> kafka;
    /** A server may lock out a user whose wrong password is offered at every poll. */
    private final Cache<List<Object>, LagResponse> refusals = CacheBuilder.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .build();

    /** @param kafka the settings with which this process reaches the sinks' brokers; empty to ask the worker */
    public LagCollector(ConnectClient worker, Map<String, String> kafka) {
        this.worker = worker;
        this.kafka = kafka;
    }

    public LagResponse of(Connector connector, Map<String, Position> committed, List<Connector> all) {
        LagResponse answer = refusals.getIfPresent(connector.situation());
        if (answer != null) {
            return answer;
        }
        if (connector.isSink()) {
            answer = ofSink(connector, committed, all);
        } else if (Connector.isOurSource(connector.config())) {
            answer = ask(connector.config(), new LagRequest(false, committed));
        } else {
            return LagResponse.failed(Problem.FOREIGN, false);
        }
        if (answer.refused() && answer.problem() != null) {
            refusals.put(connector.situation(), LagResponse.failed(answer.problem(), true));
        }
        return answer;
    }

    private LagResponse ofSink(Connector sink, Map<String, Position> committed, List<Connector> all) {
        Map<String, String> client = kafka.isEmpty() ? clientOnWorker(sink, all) : kafka;
        if (client.isEmpty()) {
            return LagResponse.unknown(NO_BROKERS, "Give --bootstrap-servers.");
        }
        Map<String, String> settings = new HashMap<>(sink.config());
        settings.keySet().retainAll(Set.of("name", TopicLags.TOPICS, TopicLags.TOPICS_REGEX));
        settings.put(TopicLags.GROUP, sink.config().getOrDefault(OVERRIDE + "group.id", "connect-" + sink.name()));
        client.forEach((name, value) -> settings.put(TopicLags.CLIENT + name, value));
        settings.put(
                Connector.CLASS,
                all.stream()
                        .map(Connector::config)
                        .filter(Connector::isOurSource)
                        .map(Connector::pluginOf)
                        .findFirst()
                        .orElse(COUCHDB_SOURCE));
        LagResponse answer = kafka.isEmpty()
                ? ask(settings, new LagRequest(true, committed))
                : TopicLags.measure(settings, committed);
        return answer.lags().isEmpty() && answer.problem() == null
                ? LagResponse.unknown(NO_TOPICS, "If they are on another cluster, give --bootstrap-servers.")
                : answer;
    }

    /** Connect does not tell its own brokers, but a catalog's settings reach them from the worker. */
    private static Map<String, String> clientOnWorker(Connector sink, List<Connector> all) {
        if (sink.config().containsKey(OVERRIDE + KafkaSettings.SERVERS)) {
            return TopicLags.below(OVERRIDE, sink.config());
        }
        return Stream.concat(Stream.of(sink), all.stream())
                .map(Connector::config)
                .flatMap(config -> config.keySet().stream()
                        .filter(name -> name.endsWith(TableSettings.CATALOG_SERVERS)
                                && !config.getOrDefault(name, "").isBlank())
                        .map(name -> TopicLags.below(
                                name.substring(0, name.length() - KafkaSettings.SERVERS.length()), config)))
                .findFirst()
                .orElse(Map.of());
    }

    private LagResponse ask(Map<String, String> config, LagRequest question) {
        Map<String, String> asked = new HashMap<>(config);
        asked.put(LagRequest.SETTING, question.toJson());
        try {
            return worker.validatedValue(asked, LagRequest.SETTING)
                    .map(LagResponse::parse)
                    .orElse(LagResponse.failed(OLD_PLUGIN, true));
        } catch (CouchflowException e) {
            return LagResponse.unknown(
                    String.valueOf(e.getMessage()), question.ofSink() ? "Try --bootstrap-servers." : "");
        }
    }
}
