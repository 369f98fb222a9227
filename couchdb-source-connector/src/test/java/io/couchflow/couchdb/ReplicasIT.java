// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.feed.Reconciliation;
import io.couchflow.testkit.CouchDbCluster;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Selections on a real cluster whose replicas disagree. Each test chooses the replica that the feed follows. */
class ReplicasIT {
    private static final String SELECTOR = "couchdb.selector={\"on\":true}";
    private static final String VIEW = "couchdb.view=app/on";
    private static final String IDS_AND_SELECTOR = "couchdb.ids=a,b,c;" + SELECTOR;

    private final CouchDbCluster cluster = CouchDbCluster.shared();
    private final Database database = cluster.createDatabase();

    @AutoClose
    private final Mirror mirror = new Mirror(cluster).with("couchdb.databases", database.name());

    @BeforeEach
    void holdLag() {
        database.put(doc("_design/app", "'views':{'on':{'map':'function (d) { if (d.on) emit(d._id, d) }'}}"));
        cluster.awaitConvergence(database);
        cluster.holdLag();
    }

    @AfterEach
    void endLag() {
        cluster.endLag();
    }

    @ParameterizedTest
    @ValueSource(strings = {SELECTOR, VIEW, IDS_AND_SELECTOR})
    void aLoadFromAReplicaThatIsBehindEndsExact(String selection) {
        select(selection);
        deliver(List.of(0, 1, 2), revision("a", "'on':true", "a"), revision("b", "'on':false", "a"));
        deliver(
                List.of(1, 2),
                revision("a", "'on':false", "b", "a"),
                revision("b", "'on':true", "b", "a"),
                revision("c", "'on':true", "a"));
        cluster.answeringAlone(0, mirror::catchUp);
        assertThat(mirror.documents()).containsOnlyKeys("a");

        assertThat(afterConvergence()).containsOnlyKeys("b", "c");
    }

    @ParameterizedTest
    @ValueSource(strings = {SELECTOR, VIEW})
    void aLowerGenerationThatWinsAgainIsSentThoughTheOtherReplicasKnowBetter(String selection) {
        select(selection);
        deliver(List.of(0, 1, 2), revision("a", "'on':true", "a"), revision("a", "'on':false", "f", "e", "d"));
        cluster.answeringAlone(0, mirror::catchUp);
        assertThat(mirror.documents()).isEmpty();

        deliver(List.of(0), revision("a", "'_deleted':true", "g", "f", "e", "d"));
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("a");
        assertThat(afterConvergence().get("a").path("_rev").asText()).isEqualTo("1-a");
    }

    @Test
    void aChangedSelectorRemovesWhatTheReplicaOfTheSecondReadingGetsLate() {
        deliver(List.of(1, 2), revision("a", "'on':true", "a"));
        cluster.answeringAlone(1, select(SELECTOR)::catchUp);
        cluster.answeringAlone(
                0, () -> select("couchdb.selector={\"on\":false}").readUntil(this::awaitsMajority));
        assertThat(afterConvergence()).isEmpty();
    }

    @Test
    void attachmentsAreReadFromTheOneReplicaThatHasThem() {
        select(SELECTOR + ";couchdb.include.attachments=true");
        cluster.answeringAlone(0, mirror::catchUp);
        deliver(List.of(0), revision("a", "'on':true,'_attachments':{'f':{'data':'aGk='}}", "a"));
        assertThat(mirror.catchUp()
                        .documents()
                        .get("a")
                        .at("/_attachments/f/data")
                        .asText())
                .isEqualTo("aGk=");
    }

    @Test
    void theOutageOfTheOnlyReplicaThatHasTheLastRevisionIsNoRestore() {
        deliver(List.of(0), revision("a", "", "a"));
        cluster.answeringAlone(0, mirror::catchUp);
        mirror.close();
        deliver(List.of(1), revision("b", "", "a"));
        cluster.answeringAlone(1, mirror::catchUp);
        assertThat(mirror.documents()).containsOnlyKeys("a", "b");
    }

    /** The list is the proxy's, so that the test also runs before CouchDB 3.4. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatPurgesLateLeavesNoRowAndIsNoRestore(boolean listed) {
        deliver(List.of(0, 1, 2), revision("a", "", "a"), revision("b", "", "a"));
        List.of(0, 1, 2).forEach(node -> cluster.node(node).replica(database).purge("b", "1-a"));
        List.of(1, 2).forEach(node -> cluster.node(node).replica(database).purge("a", "1-a"));
        try (FaultProxy proxy = FaultProxy.start(cluster.url())) {
            String list = "{'purged_infos':[{'id':'a','revs':['1-a']},{'id':'b','revs':['1-a']}]}".replace('\'', '"');
            proxy.always(
                    request -> request.endsWith("/_purged_infos"), Fault.reply(listed ? 200 : 400, list, Map.of()));
            mirror.with("couchdb.url", proxy.url(), "couchdb.timeout", "1s");
            cluster.answeringAlone(0, mirror::catchUp);
            // From here on the late replica never tells its own counter.
            cluster.answeringAlone(1, () -> freezeInfo(proxy));
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("a");
            mirror.close();

            cluster.node(0).replica(database).purge("a", "1-a");
            assertThat(mirror.catchUp().documents()).isEmpty();
        }
    }

    @Test
    void aFirstPurgeThatALaggingReplicaHidesLeavesNoRowOfAnIdThatWasUsedAgain() {
        deliver(List.of(0, 1, 2), revision("a", "'on':true", "a"));
        try (FaultProxy proxy = FaultProxy.start(cluster.url())) {
            select(SELECTOR).with("couchdb.url", proxy.url()).catchUp().close();
            freezeInfo(proxy);
            List.of(0, 1, 2)
                    .forEach(node -> cluster.node(node).replica(database).purge("a", "1-a"));
            // The last document sent must be another, or its loss would pass for a restore.
            mirror.positions.put(database.name(), mirror.position().without(CouchDbMarks.LAST_SENT));
            deliver(List.of(0, 1, 2), revision("a", "'on':false", "b"));
            assertThat(mirror.catchUp().documents()).containsOnlyKeys("a");

            proxy.clear();
            assertThat(mirror.catchUp().documents()).isEmpty();
        }
    }

    @Test
    void aListingFromAReplicaThatIsBehindRemovesNoRowThatAQuorumHas() {
        deliver(List.of(0, 1, 2), revision("gone", "", "a"));
        deliver(List.of(1, 2), revision("ahead", "", "a"));
        cluster.answeringAlone(1, mirror::catchUp);
        mirror.close();
        List.of(0, 1, 2).forEach(node -> cluster.node(node).replica(database).purge("gone", "1-a"));
        try (FaultProxy proxy = FaultProxy.start(cluster.url())) {
            cluster.answeringAlone(
                    0,
                    () -> proxy.always(
                            request -> request.contains("since=0&"),
                            Fault.reply(
                                    200,
                                    cluster.request("GET", database.path() + "/_changes", null)
                                            .toString(),
                                    Map.of())));
            mirror.positions.put(database.name(), Reconciliation.GONE.request(mirror.position()));

            assertThat(mirror.with("couchdb.url", proxy.url()).catchUp().documents())
                    .containsOnlyKeys("ahead");
            assertThat(mirror.tombstones()).doesNotContain("ahead");
        }
    }

    @Test
    void aReplicaThatIsBehindAndAloneRemovesNoRow() {
        deliver(List.of(0, 1, 2), revision("gone", "", "a"));
        deliver(List.of(1, 2), revision("ahead", "", "a"));
        cluster.answeringAlone(1, mirror::catchUp);
        cluster.answeringAlone(0, mirror::catchUp);
        mirror.close();
        List.of(0, 1, 2).forEach(node -> cluster.node(node).replica(database).purge("gone", "1-a"));

        cluster.answeringAlone(
                0,
                () -> mirror.readUntil(
                        () -> awaitsMajority() || mirror.tombstones().contains("ahead")));

        assertThat(mirror.catchUp().documents()).containsOnlyKeys("ahead");
        assertThat(mirror.tombstones()).containsOnly("gone");
    }

    @Test
    void aPurgeIsFollowedWhereOnlyReadsAreAllowed() {
        deliver(List.of(0, 1, 2), revision("a", "", "a"), revision("b", "", "a"));
        try (FaultProxy proxy = FaultProxy.start(cluster.url())) {
            proxy.always(request -> request.contains("_bulk_docs"), Fault.reply(403, "", Map.of()));
            mirror.with("couchdb.url", proxy.url()).catchUp().close();
            List.of(0, 1, 2)
                    .forEach(node -> cluster.node(node).replica(database).purge("a", "1-a"));

            assertThat(mirror.catchUp().documents()).containsOnlyKeys("b");
        }
    }

    @Test
    void aPurgeIsConfirmedDocumentByDocumentWhereTheBulkRequestFails() {
        deliver(List.of(0, 1, 2), revision("a", "", "a"), revision("b", "", "a"));
        try (FaultProxy proxy = FaultProxy.start(cluster.url())) {
            mirror.with("couchdb.url", proxy.url()).catchUp().close();
            List.of(0, 1, 2)
                    .forEach(node -> cluster.node(node).replica(database).purge("a", "1-a"));
            String failure = "{'results':[{'id':'a','docs':[{'error':{'error':'internal_fabric_error'}}]}]}";
            proxy.always(
                    request -> request.contains("_bulk_get"), Fault.reply(200, failure.replace('\'', '"'), Map.of()));

            assertThat(mirror.catchUp().documents()).containsOnlyKeys("b");
        }
    }

    private boolean awaitsMajority() {
        return mirror.warnings.stream().anyMatch(line -> line.contains("Fewer than a majority"));
    }

    /** Has the proxy answer {@code GET /db} for good as the cluster does now. */
    private void freezeInfo(FaultProxy proxy) {
        proxy.always(
                request -> request.endsWith(database.path()),
                Fault.reply(200, cluster.request("GET", database.path(), null).toString(), Map.of()));
    }

    private Mirror select(String settings) {
        return mirror.with(settings.split("[=;]", -1));
    }

    private void deliver(List<Integer> nodes, String... revisions) {
        nodes.forEach(node -> cluster.node(node).replica(database).deliver(revisions));
    }

    /** The history has the newest revision first. */
    private static String revision(String id, String fields, String... history) {
        String revisions = "'_revisions':{'start':" + history.length + ",'ids':" + Mirror.text(history) + "}";
        return doc(id, fields.isEmpty() ? revisions : fields + "," + revisions);
    }

    private Map<String, JsonNode> afterConvergence() {
        mirror.close();
        cluster.endLag();
        cluster.awaitConvergence(database);
        return mirror.catchUp().documents();
    }
}
