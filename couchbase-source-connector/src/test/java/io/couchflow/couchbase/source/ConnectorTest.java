// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.couchflow.feed.TaskAssignment;
import io.couchflow.testkit.GatewayDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorTest extends GatewayFixture {
    private final SyncGatewaySourceConnector connector = new SyncGatewaySourceConnector();

    static Map<String, String> problems(Map<String, String> settings) {
        return new SyncGatewaySourceConnector()
                .validate(settings).configValues().stream()
                        .filter(value -> !value.errorMessages().isEmpty())
                        .collect(Collectors.toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
    }

    @BeforeEach
    void createTheUser() {
        db.grant("red");
    }

    @Test
    void soundSettingsPassOnBothPorts() {
        assertThat(problems(asUser("red,blue"))).isEmpty();
        assertThat(problems(with(asAdmin(""), "syncgateway.url", gateway.adminUrl() + "/")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            feed                    | dcp                | rest, query
            syncgateway.url         | ''                 | Set syncgateway.url
            syncgateway.url         | gateway:4984       | http://
            syncgateway.url         | URL/DB             | without a database
            syncgateway.password    | hunter2            | password
            syncgateway.username    | ''                 | A password needs
            syncgateway.keyspaces   | ''                 | Set syncgateway.keyspaces
            syncgateway.keyspaces   | Shop               | lower case
            syncgateway.keyspaces   | http://a:hunter2@b | A URL
            syncgateway.keyspaces   | DB.app.nope        | 404
            syncgateway.keyspaces   | DB, nope           | /nope/
            syncgateway.keyspaces   | DB/                | no slash
            syncgateway.channels    | ["red", "blue"]    | without quotes
            syncgateway.timeout     | 30                 | unit
            syncgateway.tls.ca.file | missing.pem        | Cannot read
            """)
    void aBadSettingIsReportedUnderItsKey(String key, String value, String words) {
        Map<String, String> problems = problems(
                with(asUser(""), key, value.replace("URL", gateway.url()).replace("DB", db.name())));

        assertThat(problems).containsOnlyKeys(key);
        assertThat(problems.get(key)).contains(words).doesNotContain("hunter2", GatewayDatabase.PASSWORD);
    }

    @Test
    void aSettingOfTheOtherFeedIsWarnedOf() {
        AbstractConfig config =
                new AbstractConfig(connector.config(), with(asUser(""), "query.concurrency", "2"), false);
        List<String> warnings = new ArrayList<>();
        SyncGatewaySourceConnector.source(config, TaskAssignment.ALL, warnings::add)
                .close();

        assertThat(warnings).containsExactly("With feed=rest, these settings have no effect: query.concurrency.");
    }

    @Test
    void severalChannelsNeedAllDocs() {
        String version = gateway.request("GET", "/", null).at("/vendor/version").asText();
        assumeTrue(!version.matches("3\\.[0-2]"), "The gateway at SYNC_GATEWAY_URL is too old to disable _all_docs");
        try (GatewayDatabase closed = gateway.createDatabase(Map.of("disable_public_all_docs", true))) {
            closed.grant("red");

            assertThat(problems(with(asUser("red"), "syncgateway.keyspaces", closed.name())))
                    .isEmpty();
            assertThat(problems(with(asUser("red,blue"), "syncgateway.keyspaces", closed.name())))
                    .containsOnlyKeys("syncgateway.channels");
        }
    }

    @Test
    void thereIsATaskForEachKeyspaceAtMost() {
        connector.start(Map.of("syncgateway.keyspaces", "a.s.x, a.s.y, a.s.x"));
        assertThat(connector.taskConfigs(5)).hasSize(2);

        connector.start(Map.of(
                "feed", "query", "couchbase.bucket", "b", "couchbase.collections", "s.x,_default,_default._default"));
        assertThat(connector.taskConfigs(5)).hasSize(2);
    }

    @Test
    void onlyTheRestFeedClaimsExactlyOnce() {
        assertThat(connector.exactlyOnceSupport(Map.of())).isEqualTo(ExactlyOnceSupport.SUPPORTED);
        assertThat(connector.exactlyOnceSupport(Map.of("feed", "QUERY"))).isEqualTo(ExactlyOnceSupport.UNSUPPORTED);
    }

    @Test
    void anOffsetMustBeATokenThatTheKeyspaceHasReached() {
        db.put("a");

        assertThat(alter(db.name(), "1::2")).isTrue();
        assertThatThrownBy(() -> alter(db.name(), "now")).hasMessageContaining("not a sequence");
        assertThatThrownBy(() -> alter(db.name(), "1:2:3:4")).hasMessageContaining("not a sequence");
        assertThatThrownBy(() -> alter(db.name(), "500")).hasMessageContaining("only at");
        assertThatThrownBy(() -> alter("other", "0")).hasMessageContaining("syncgateway.keyspaces");
    }

    private boolean alter(String keyspace, String seq) {
        return connector.alterOffsets(asAdmin(""), Map.of(Map.of("database", keyspace), Map.of("seq", seq)));
    }
}
