// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import io.couchflow.testkit.Balancer;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.CouchDbClient;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.CouchDbNode;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeTroubleIT {
    private final CouchDbCluster cluster = CouchDbCluster.shared();
    private final Database database = cluster.createDatabase();
    private final String member = database.name();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(cluster.url());

    @AutoClose
    private final Mirror mirror = new Mirror(cluster).with("couchdb.url", proxy.url(), "couchdb.databases", member);

    @BeforeEach
    void write() {
        database.put(doc("a", ""));
    }

    private void logInAsMember() {
        cluster.request(
                "PUT",
                "/_users/org.couchdb.user:" + member + "?w=3",
                Map.of("name", member, "password", "pw", "roles", List.of(), "type", "user"));
        cluster.request("PUT", database.path() + "/_security", Map.of("members", Map.of("names", List.of(member))));
        mirror.with("couchdb.username", member, "couchdb.password", "pw");
    }

    /** Checks and starts a copy so often that each node gets the first request. */
    private void assertStartsAndFollows() {
        for (int i = 0; i < 3; i++) {
            String id = "new" + mirror.changes.size();
            assertThat(mirror.problems()).isEmpty();
            mirror.catchUp();
            cluster.node(0).database(member).put(doc(id, ""));
            mirror.readUntil(() -> mirror.documents().containsKey(id));
            mirror.close();
        }
    }

    /** A real server that has not joined the others knows neither their databases nor their users. */
    @ParameterizedTest
    @CsvSource({"false, session", "true, session", "true, basic"})
    void aNodeThatHasYetToSyncStopsNothing(boolean asMember, String auth) {
        CouchDb stranger = CouchDb.shared();
        stranger.putAdmin(member + "admin", "pw");
        cluster.nodes().forEach(node -> node.putAdmin(member + "admin", "pw"));
        mirror.with("couchdb.username", member + "admin", "couchdb.password", "pw");
        if (asMember) {
            logInAsMember();
        }
        try (Balancer balancer = Balancer.of(cluster.node(0), cluster.node(1), stranger)) {
            mirror.with("couchdb.url", balancer.url(), "couchdb.auth", auth);
            assertStartsAndFollows();
            if (!asMember) {
                mirror.with("couchdb.databases", "", "couchdb.databases.regex", member);
                for (int i = 0; i < 3; i++) {
                    assertThat(mirror.listed()).containsExactly(member);
                }
            }
        }
    }

    /** Like a frozen node, a socket that nobody serves takes connections and answers nothing. */
    @Test
    void aSilentNodeThatGetsEveryThirdRequestStopsNothing() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 100, InetAddresses.forString("127.0.0.1"));
                Balancer balancer = Balancer.of(
                        new CouchDbClient("http://a:b@127.0.0.1:" + silent.getLocalPort()),
                        cluster.node(0),
                        cluster.node(1))) {
            mirror.with("couchdb.url", balancer.url(), "couchdb.timeout", "300ms");
            assertThat(mirror.problems()).isEmpty();
            mirror.catchUp();
            database.put(doc("b", ""));
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("a", "b");
        }
    }

    @Test
    void aNodeInMaintenanceStopsNothing() {
        CouchDbNode node = cluster.node(2);
        node.configure("couchdb", "maintenance_mode", "true");
        try {
            assertStartsAndFollows();
        } finally {
            node.configure("couchdb", "maintenance_mode", "false");
        }
    }

    /** Each is repeated more often than the nodes are asked at once, as by a balancer that keeps a client on one. */
    @ParameterizedTest
    @CsvSource({
        "412, nodedown, progress not possible",
        "404, not_found, Database does not exist.",
        "403, forbidden, You are not allowed to access this db."
    })
    void aRunningCopyOutlastsOneNodesAnswer(int status, String error, String reason) {
        mirror.readUntil(() -> mirror.documents().size() == 1);
        proxy.always(request -> request.contains(member), error(status, error, reason));
        database.put(doc("b", ""));
        mirror.readUntil(() -> mirror.warnings.size() >= 2);
        proxy.clear();
        database.put(doc("c", ""));
        mirror.readUntil(() -> mirror.documents().size() == 3);
    }

    @Test
    void aDatabaseThatIsReallyGoneStopsTheCopyInTheEnd() {
        mirror.with("retry.timeout", "2s").readUntil(() -> mirror.documents().size() == 1);
        database.drop();
        assertThatThrownBy(() -> mirror.readUntil(() -> false)).hasMessageContaining("does not exist");
    }

    @Test
    void aPasswordThatHasChangedIsOfferedTooSeldomToLockTheUserOut() {
        mirror.with("couchdb.auth", "basic", "retry.timeout", "4s")
                .readUntil(() -> mirror.documents().size() == 1);
        proxy.always(request -> true, error(401, "unauthorized", "Name or password is incorrect."));
        int before = proxy.passwordsOffered();
        database.put(doc("b", ""));
        assertThatThrownBy(() -> mirror.readUntil(() -> false))
                .hasMessageContaining("refused the name or the password");
        assertThat(proxy.passwordsOffered() - before).isBetween(3, 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nodesMayRefuseEachOthersCookies(boolean publicDatabase) {
        if (publicDatabase) {
            cluster.request("PUT", database.path() + "/_security", Map.of());
            mirror.with("couchdb.databases.regex", member);
        }
        String secret = cluster.node(1)
                .request("GET", "/_node/_local/_config/chttpd_auth/secret", null)
                .asText();
        String hash = cluster.node(2)
                .request("GET", "/_node/_local/_config/admins/admin", null)
                .asText();
        cluster.node(1).useOwnCookieSecret();
        cluster.node(2).useOwnAdminSalt();
        try {
            assertStartsAndFollows();
            assertThat(mirror.warnings).isEmpty();
        } finally {
            cluster.node(1).configure("chttpd_auth", "secret", secret);
            cluster.node(2).configure("admins", "admin", hash);
        }
    }

    private static Fault error(int status, String error, String reason) {
        return Fault.reply(status, "{\"error\":\"" + error + "\",\"reason\":\"" + reason + "\"}", Map.of());
    }
}
