// SPDX-License-Identifier: Apache-2.0
package io.couchflow.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.couchflow.plugin.RecordHeaders;
import io.couchflow.testkit.StockPlugins;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every payload in {@code config/} holds only settings that its plugins define, with values that they take. */
class PayloadsIT {
    @AutoClose
    private static Definitions definitions;

    @BeforeAll
    static void load() throws IOException {
        List<Path> plugins = new ArrayList<>(List.of(StockPlugins.debeziumJdbc(), StockPlugins.pubSub()));
        plugins.addAll(StockPlugins.confluent());
        definitions = new Definitions(plugins);
    }

    static List<String> payloads() {
        return Project.list("config").stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".json"))
                .map(name -> name.replace(".json", ""))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("payloads")
    void fitsItsDefinitions(String payload) {
        PayloadCheck check = new PayloadCheck(Project.config(payload), definitions);

        assertThat(check.problems).isEmpty();
        // Those that Maven Central lacks.
        assertThat(check.absent).allMatch(type -> type.startsWith("io.confluent.") || type.startsWith("com.wepay."));
        assumeTrue(check.absent.isEmpty(), "The rest is sound, but no plugin folder has " + check.absent);
    }

    @Test
    void theSinkReadsTheSourcesTopicsAndCatalog() {
        Map<String, String> source = Project.config("couchdb-source");
        Map<String, String> sink = Project.config("postgresql-sink");

        assertThat(source.get("topic.prefix") + "shop_user").matches(sink.get("topics.regex"));
        assertThat(List.of(RecordHeaders.HEARTBEAT_TOPIC, "couchflow-catalog"))
                .noneMatch(topic -> topic.matches(sink.get("topics.regex")));
        assertThat(sink)
                .containsEntry("transforms.flatten.catalog.bootstrap.servers", source.get("catalog.bootstrap.servers"));
    }

    /**
     * A topic that was just created may refuse a producer's first request and take its second. Even with idempotence,
     * the first is then retried for ever, while the task shows as running. A split creates topics at any time.
     */
    @Test
    void everySourceHasOneRequestInFlight() {
        assertThat(payloads())
                .filteredOn(name -> name.endsWith("-source"))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(Project.config(name))
                        .containsEntry("producer.override.max.in.flight.requests.per.connection", "1"));
    }

    @ParameterizedTest
    @CsvSource({
        "couchdb-source, couchdb.database, shop, is unknown",
        "couchdb-source, batch.size, 0, from 1 to",
        "couchdb-source, producer.override.linger, 10, is unknown",
        "couchdb-source, topic.creation.heartbeats.cleanup.policy, drop, one of",
        "couchdb-source, topic.creation.others.include, a, is unknown",
        "postgresql-sink, pk.mode, record_key, is unknown",
        "postgresql-sink, value.converter.schemas.enable, false, is unknown",
        "postgresql-sink, transforms.flatten.max.columns, many, Not a number",
        "postgresql-sink, transforms.flatten.catalog.topics, a, is unknown",
        "postgresql-sink, transforms.flatten.predicate, a, not among"
    })
    void aMistakeIsFound(String payload, String key, String value, String problem) {
        Map<String, String> config = Project.config(payload);
        config.put(key, value);

        assertThat(new PayloadCheck(config, definitions).problems)
                .singleElement()
                .asString()
                .contains(key, problem);
    }

    @Test
    void aMissingSettingIsFound() {
        Map<String, String> config = Project.config("couchdb-source");
        config.remove("couchdb.url");

        assertThat(new PayloadCheck(config, definitions).problems).containsExactly("couchdb.url is missing");
    }
}
