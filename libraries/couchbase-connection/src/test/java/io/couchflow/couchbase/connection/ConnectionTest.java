// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchbase.connection;

import static io.couchflow.couchbase.connection.ConnectionSettings.BUCKET;
import static io.couchflow.couchbase.connection.ConnectionSettings.CONNECTION_STRING;
import static io.couchflow.couchbase.connection.ConnectionSettings.DNS_SRV;
import static io.couchflow.couchbase.connection.ConnectionSettings.PASSWORD;
import static io.couchflow.couchbase.connection.ConnectionSettings.TIMEOUT;
import static io.couchflow.couchbase.connection.ConnectionSettings.TLS_CA;
import static io.couchflow.couchbase.connection.ConnectionSettings.USERNAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.couchflow.testkit.MockCouchbase;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionTest {
    private static final Keyspace SHOP = Keyspace.of(MockCouchbase.BUCKET, "");

    @AutoClose
    private static final MockCouchbase MOCK = MockCouchbase.start();

    @Test
    void goodSettingsPassAsPeopleTypeThem() {
        String typed = " "
                + MOCK.connectionString().replace("couchbase:", "Couchbase:").replace(",", ", ") + "/ ";
        assertThat(problems(MOCK.settings(), CONNECTION_STRING, typed)).isEmpty();
    }

    @Test
    void whiteSpaceIsNoPartOfAHostOrOfTheSdksSettings() {
        assertThat(Addresses.parse("couchbase://a,\r\n b/ ? network = external & io.numKvConnections=2")
                        .original())
                .isEqualTo("couchbase://a,b?network=external&io.numKvConnections=2");
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        Map<String, String> problems = problems(MOCK.settings(), PASSWORD, "hunter2");
        assertThat(problems).containsOnlyKeys(PASSWORD);
        assertThat(problems.get(PASSWORD)).contains("refused the login").doesNotContain("hunter2");
    }

    @Test
    void aMissingBucketIsNamed() {
        assertThat(problems(MOCK.settings(), BUCKET, "other")).containsOnlyKeys(BUCKET);
    }

    @Test
    void aCollectionOnAClusterWithoutThemIsNamed() {
        try (Connection connection = Connection.open(settings(MOCK.settings()))) {
            assertThatThrownBy(() -> connection.reach(Keyspace.of("shop", "a.b"), BUCKET, "collection"))
                    .isInstanceOfSatisfying(
                            ConnectionException.class,
                            e -> assertThat(e.setting()).isEqualTo("collection"));
        }
    }

    @Test
    void aSilentClusterIsNamed() {
        try (MockCouchbase slow = MockCouchbase.start(Duration.ofHours(1))) {
            assertThat(problems(slow.settings(), TIMEOUT, "300ms")).containsOnlyKeys(CONNECTION_STRING);
        }
    }

    @Test
    void everyMissingSettingIsNamedAtOnce() {
        assertThat(problems(Map.of())).containsOnlyKeys(CONNECTION_STRING, USERNAME, PASSWORD, BUCKET);
    }

    @Test
    void certificatesWithoutTlsAreRefused() {
        assertThat(problems(MOCK.settings(), TLS_CA, "ca.pem").get(TLS_CA)).contains("couchbases://");
    }

    @Test
    void anUnknownSdkSettingIsNamed() {
        assertThat(problems(MOCK.settings(), CONNECTION_STRING, MOCK.connectionString() + "?nonsense=1"))
                .containsOnlyKeys(CONNECTION_STRING);
    }

    @ParameterizedTest
    @CsvSource({
        "couchbase://ann:hunter2@127.0.0.1, belong in couchbase.username",
        "http://127.0.0.1, Give couchbase://",
        "couchbase://127.0.0.1/shop, no bucket or path",
        "couchbase://127.0.0.1:8091, web console",
        "cb.example.cloud.couchbase.com, Capella needs TLS"
    })
    void aBadConnectionStringIsRefusedBeforeConnecting(String text, String remedy) {
        assertThatThrownBy(() -> settings(Map.of(CONNECTION_STRING, text)))
                .hasMessageContaining(remedy)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({"?password=hunter2", "?username=ann&Password=hunter2", "?io.numKvConnections=1;password=hunter2"})
    void aPasswordAmongTheSdksSettingsIsNotShown(String parameters) {
        assertThat(problems(MOCK.settings(), CONNECTION_STRING, MOCK.connectionString() + parameters)
                        .get(CONNECTION_STRING))
                .isNotNull()
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({"timeout.kvTimeout=1s, PT60S", "timeout.kvTimeout=90s, PT90S", "timeout.kvDurableTimeout=90s, PT90S"})
    void anAttemptLastsAsLongAsTheSdkAllows(String parameter, Duration longest) {
        String nodes = MOCK.connectionString() + "?" + parameter;
        try (Connection connection = Connection.open(settings(MOCK.settings(), CONNECTION_STRING, nodes))) {
            assertThat(connection.longestAttempt()).isEqualTo(longest);
        }
    }

    @Test
    void twoClustersKeepTheirOwnSettingsAndData() {
        try (MockCouchbase other = MockCouchbase.start(Duration.ofMillis(1));
                Connection first = Connection.open(settings(MOCK.settings()));
                Connection second = Connection.open(settings(other.settings(), DNS_SRV, "false"))) {
            first.collection(SHOP).upsert("a", 1);
            second.collection(SHOP).upsert("a", 2);

            assertThat(MOCK.item("a").getValue()).asString().isEqualTo("1");
            assertThat(other.item("a").getValue()).asString().isEqualTo("2");
            assertThat(first.cluster().environment().ioConfig().dnsSrvEnabled()).isTrue();
            assertThat(second.cluster().environment().ioConfig().dnsSrvEnabled())
                    .isFalse();
        }
    }

    static Map<String, String> problems(Map<String, String> base, String... changes) {
        ConnectionSettings settings = settings(base, changes);
        Map<String, String> problems = new HashMap<>();
        Connection.check(
                settings,
                problems::put,
                connection -> connection.reach(Keyspace.of(settings.bucket(), ""), BUCKET, BUCKET));
        return problems;
    }

    static ConnectionSettings settings(Map<String, String> base, String... changes) {
        Map<String, String> all = new HashMap<>(base);
        all.put(TIMEOUT, "60s");
        for (int i = 0; i < changes.length; i += 2) {
            all.put(changes[i], changes[i + 1]);
        }
        return new ConnectionSettings(new AbstractConfig(ConnectionSettings.define(new ConfigDef()), all));
    }
}
