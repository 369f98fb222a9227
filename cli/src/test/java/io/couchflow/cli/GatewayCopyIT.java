// SPDX-License-Identifier: Apache-2.0
package io.couchflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.couchflow.testkit.ForwardProxy;
import io.couchflow.testkit.GatewayDatabase;
import io.couchflow.testkit.Nginx;
import io.couchflow.testkit.SyncGateway;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GatewayCopyIT {
    private final SyncGateway gateway = SyncGateway.shared();

    @AutoClose
    private final GatewayDatabase db = gateway.createDatabase();

    @TempDir
    private Path folder;

    @Test
    void aSecondRunTakesOutWhatWasDeletedRemovedOrRevoked() throws SQLException {
        db.grant("red", "blue");
        Stream.of("kept", "deleted", "removed").forEach(id -> db.put(id, "red"));
        db.put("revoked", "blue");
        once("--sync-gateway", "--channels", "red, blue").succeeded();
        assertThat(ids()).isEqualTo("deleted,kept,removed,revoked");

        db.delete("deleted");
        db.put("removed", "green");
        db.grant("red");
        once("--sync-gateway", "--channels", "red, blue").succeeded();

        assertThat(ids()).isEqualTo("kept");
    }

    @Test
    void aPurgedDocumentLeavesInTheFirstRunAfterTheInterval() throws SQLException {
        db.grant("red");
        Stream.of("purged", "kept").forEach(id -> db.put(id, "red"));
        once("--sync-gateway").succeeded();
        db.purge("purged");

        once("--sync-gateway").succeeded();
        assertThat(ids()).isEqualTo("kept,purged");

        await().untilAsserted(() -> {
            once("--sync-gateway", "--set", "syncgateway.reconcile.interval=1s").succeeded();
            assertThat(ids()).isEqualTo("kept");
        });
    }

    @Test
    void readsThroughAnOutboundProxyAndAnNginxThatPassesOnOnlyTheDatabase() throws SQLException {
        db.grant("red");
        db.put("kept", "red");
        String location = "location /sync/%s/ { proxy_pass %s/%1$s/; }".formatted(db.name(), gateway.url());
        try (Nginx nginx = Nginx.start(location);
                ForwardProxy proxy = ForwardProxy.http("ana:secret")) {
            String through = "syncgateway.proxy.url=ana:secret@" + proxy.address();
            onceAt(nginx.url() + "/sync/", "--sync-gateway", "--set", through).succeeded();
            assertThat(ids()).isEqualTo("kept");
            assertThat(proxy.requests()).anyMatch(request -> request.contains("_changes"));

            onceAt(nginx.url() + "/sync/").failedWith("is a Sync Gateway");
            onceAt(nginx.url(), "--sync-gateway").failedWith("not the root of a Sync Gateway");
        }
    }

    @Test
    void mistakesNameTheFlag() {
        db.grant("red");

        once().failedWith("--sync-gateway");
        once("--channels", "red").failedWith("--channels needs --sync-gateway");
        once("--sync-gateway", "--query", "{}").failedWith("--query does not go with --sync-gateway");
        once("--sync-gateway", "--set", "couchdb.timeout=1s").failedWith("no setting");
    }

    @Test
    void theCouchbaseSdkIsNotOnTheClassPath() {
        assertThatThrownBy(() -> Class.forName("com.couchbase.client.java.Cluster"))
                .isInstanceOf(ClassNotFoundException.class);
    }

    private Run once(String... more) {
        return onceAt(gateway.url(), more);
    }

    private Run onceAt(String server, String... more) {
        String url = server.replace("://", "://" + GatewayDatabase.USER + ":" + GatewayDatabase.PASSWORD + "@");
        Stream<String> usual = Stream.of(
                "--url",
                url,
                "--db",
                db.name(),
                "--once",
                "--output",
                folder.resolve("copy.sqlite").toString());
        return Run.of(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    private String ids() throws SQLException {
        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("copy.sqlite"));
                ResultSet ids = sqlite.createStatement()
                        .executeQuery("SELECT group_concat(id ORDER BY id) FROM " + db.name())) {
            return ids.getString(1);
        }
    }
}
