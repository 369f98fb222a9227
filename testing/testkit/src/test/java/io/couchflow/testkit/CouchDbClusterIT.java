// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class CouchDbClusterIT {
    private static final CouchDbCluster CLUSTER = CouchDbCluster.start();

    private final Database db = CLUSTER.createDatabase();

    @AfterAll
    static void stop() {
        CLUSTER.close();
    }

    @Test
    void aWipedNodeIsSkippedAndThenLagsUntilTheLagIsEnded() {
        CouchDbNode wiped = CLUSTER.node(2);
        assertThat(answeringNodes()).containsExactlyInAnyOrderElementsOf(CouchDbNode.NAMES);
        db.put("{\"_id\":\"before\"}");
        CLUSTER.holdLag();
        wiped.wipe();
        assertThat(answeringNodes()).doesNotContain(wiped.name());
        db.put("{\"_id\":\"during\"}");
        wiped.start();
        db.write(List.of("{\"_id\":\"after\"}"));
        CLUSTER.node(0).replica(db).deliver("{\"_id\":\"delivered\",\"_rev\":\"1-a\"}");

        assertThat(CLUSTER.node(0).replica(db).leaves()).containsKeys("before", "during", "delivered");
        assertThat(CLUSTER.node(1).replica(db).leaves()).doesNotContainKey("delivered");
        assertThat(wiped.replica(db).leaves()).doesNotContainKeys("before", "during", "delivered");

        CLUSTER.endLag();
        CLUSTER.awaitConvergence(db);
        assertThat(wiped.replica(db).leaves()).containsOnlyKeys("before", "during", "after", "delivered");
    }

    @Test
    void aFrozenNodeGetsItsWritesWhenItThaws() {
        CLUSTER.node(1).freeze();
        CLUSTER.node(0).database(db.name()).write(List.of("{\"_id\":\"a\"}"));
        CLUSTER.node(1).thaw();

        CLUSTER.awaitConvergence(db);
        assertThat(CLUSTER.node(1).replica(db).leaves()).containsOnlyKeys("a");
    }

    @Test
    void aSplitKeepsTheDocuments() {
        db.put("{\"_id\":\"a\"}", "{\"_id\":\"b\"}", "{\"_id\":\"c\"}", "{\"_id\":\"d\"}");
        CLUSTER.split(db, CLUSTER.node(0).replica(db).ranges().get(0));

        CLUSTER.awaitConvergence(db);
        assertThat(CLUSTER.nodes())
                .allSatisfy(node -> assertThat(node.replica(db).ranges()).hasSize(3));
        assertThat(db.documents()).containsOnlyKeys("a", "b", "c", "d");
    }

    @Test
    void aCookieHoldsOnEveryNodeUntilOneHasItsOwnSecretOrSalt() {
        HttpResponse<String> login = new RestClient(CLUSTER.node(0).url(), Map.of())
                .send("POST", "/_session", Map.of("name", CLUSTER.username(), "password", CLUSTER.password()));
        String cookie = login.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0];
        assertThat(accept(cookie)).containsExactly(true, true, true);

        CLUSTER.node(1).useOwnCookieSecret();
        CLUSTER.node(2).useOwnAdminSalt();
        assertThat(accept(cookie)).containsExactly(true, false, false);
    }

    private List<Boolean> accept(String cookie) {
        return CLUSTER.nodes().stream()
                .map(node -> new RestClient(node.url(), Map.of("Cookie", cookie)).answers(db.path()))
                .toList();
    }

    private static List<String> answeringNodes() {
        return IntStream.range(0, 3)
                .mapToObj(i -> CLUSTER.request("GET", "/_node/_local", null)
                        .path("name")
                        .asText())
                .toList();
    }
}
