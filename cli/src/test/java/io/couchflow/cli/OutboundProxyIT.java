// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import io.couchflow.testkit.ForwardProxy;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutboundProxyIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @AutoClose
    private final ForwardProxy proxy = ForwardProxy.http("ana:hunter2/@");

    private final String proxyUrl = "http://ana:hunter2%2F%40@" + proxy.address();

    @TempDir
    private Path folder;

    @BeforeEach
    void write() {
        database.put("{\"_id\":\"a\"}");
    }

    private Run copy(Map<String, String> environment, String... more) {
        return Run.with(
                environment,
                Run.arguments(
                                database,
                                folder.resolve("copy.sqlite"),
                                Stream.concat(Stream.of("--once"), Stream.of(more)))
                        .toArray(String[]::new));
    }

    private void assertCopied(Run run) {
        run.succeeded();
        assertThat(Run.rows(folder.resolve("copy.sqlite"), database, "SELECT id FROM {t}"))
                .containsExactly("a");
    }

    @Test
    void readsThroughAProxyWithALogin() {
        assertCopied(copy(Map.of("http_proxy", proxyUrl)));
        assertThat(proxy.requests())
                .anyMatch(request -> request.startsWith("GET " + couch.url() + database.path() + "/_changes"));
    }

    @Test
    void readsThroughSocks() {
        try (ForwardProxy socks = ForwardProxy.socks5()) {
            assertCopied(copy(Map.of("ALL_PROXY", "socks5h://" + socks.address())));
            assertThat(socks.requests()).isNotEmpty();
        }
    }

    @Test
    void noProxyAndTheSettingWin() {
        assertCopied(copy(Map.of("http_proxy", proxyUrl, "no_proxy", "localhost, 127.0.0.0/8")));
        assertCopied(copy(Map.of("http_proxy", proxyUrl), "--set", "couchdb.proxy.url="));
        assertThat(proxy.requests()).isEmpty();
    }

    @Test
    void aFailureNamesTheProxy() {
        copy(Map.of("http_proxy", "ana:hunter2@" + proxy.address())).failedWith("the proxy refused the login");
        proxy.close();
        copy(Map.of("http_proxy", proxyUrl)).failedWith("through the proxy " + proxy.address() + ", nothing accepts");
    }

    @Test
    void reachesConnectAndElasticsearchThroughIt() {
        try (FaultProxy server = FaultProxy.start(couch.url())) {
            server.always(request -> true, Fault.reply(401, "{}", Map.of()));
            Map<String, String> environment = Map.of("http_proxy", proxyUrl);
            Run.with(environment, "status", "--connect", server.url() + "/worker")
                    .failedWith("refused the login (401)");
            Run.with(
                            environment,
                            Run.arguments(database, server.url() + "/search", Stream.of("--once"))
                                    .toArray(String[]::new))
                    .failedWith("Elasticsearch");
            assertThat(proxy.requests())
                    .anyMatch(request -> request.contains(server.url() + "/worker/"))
                    .anyMatch(request -> request.contains(server.url() + "/search"));
        }
    }

    @Test
    void thisMachinesProxyStaysOutOfAWorkersConfig() {
        Run run = Run.with(
                Map.of("http_proxy", proxyUrl),
                "config",
                "--url",
                couch.url(),
                "--db",
                "shop",
                "--bootstrap-servers",
                "127.0.0.1:9092");
        run.succeeded();
        assertThat(run.out()).contains("couchdb.url").doesNotContain("proxy");
    }
}
