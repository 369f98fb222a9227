// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli.status;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.couchflow.cli.connect.ConnectClient;
import io.couchflow.cli.connect.Connector;
import io.couchflow.cli.options.KafkaSettings;
import io.couchflow.errors.CouchflowException;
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
final class LagCollector {

    private static final String OVERRIDE = "consumer.override.";
    private static final String COUCHDB_SOURCE = "io.couchflow.couchdb.CouchDbSourceConnector";

    private final ConnectClient worker;
    private final Map<String, String> kafka;
    /** A server may lock out a user whose wrong password is offered at every look. */
    private final Cache<List<Object>, LagResponse> refusals = CacheBuilder.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .build();

    /** @param kafka the settings with which this process reaches the sinks' brokers; empty to ask the worker */
    LagCollector(ConnectClient worker, Map<String, String> kafka) {
        this.worker = worker;
        this.kafka = kafka;
    }

    LagResponse of(Connector connector, Map<String, String> committed, List<Connector> all) {
        List<Object> situation = List.of(
                connector.config(), connector.parts().map(Connector.Part::state).toList());
        LagResponse answer = refusals.getIfPresent(situation);
        if (answer != null) {
            return answer;
        }
        if (connector.type().equals("sink")) {
            answer = ofSink(connector, committed, all);
        } else if (Connector.isOurSource(connector.config())) {
            answer = ask(connector.config(), new LagRequest(false, committed));
        } else {
            return LagResponse.unknown("Only Couchflow's sources can be measured.");
        }
        if (answer.refused()) {
            refusals.put(situation, new LagResponse(Map.of(), answer.problem(), true));
        }
        return answer;
    }

    private LagResponse ofSink(Connector sink, Map<String, String> committed, List<Connector> all) {
        Map<String, String> client = kafka.isEmpty() ? clientOnWorker(sink, all) : kafka;
        if (client.isEmpty()) {
            return LagResponse.unknown("No connector names Kafka's brokers. Give --bootstrap-servers.");
        }
        Map<String, String> settings = new HashMap<>(sink.config());
        settings.keySet().retainAll(Set.of("name", TopicLags.TOPICS, TopicLags.TOPICS_REGEX));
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
        return answer.lags().isEmpty() && answer.problem().isEmpty()
                ? LagResponse.unknown("Kafka has none of its topics.")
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
                    .orElse(new LagResponse(
                            Map.of(), "The worker's Couchflow plugin does not know this release's question.", true));
        } catch (CouchflowException e) {
            return LagResponse.unknown(
                    String.valueOf(e.getMessage()) + (question.ofSink() ? " Try --bootstrap-servers." : ""));
        }
    }
}
