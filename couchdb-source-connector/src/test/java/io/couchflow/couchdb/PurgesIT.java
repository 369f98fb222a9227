// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.feed.Change;
import io.couchflow.feed.Position;
import io.couchflow.feed.Reconciliation;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import io.couchflow.testkit.Fault;
import io.couchflow.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The purges are real. So is their list, except on a server before CouchDB 3.4, for which the proxy writes it. */
class PurgesIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();
    private final List<Map<String, Object>> purged = new ArrayList<>();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.start(couch.url());

    @AutoClose
    private final Mirror mirror = Mirror.of(database, "couchdb.url", proxy.url(), "couchdb.timeout", "1s");

    @Test
    void aListedPurgeBecomesATombstoneUnlessTheDocumentIsBack() {
        database.put(doc("gone", ""), doc("back", ""));
        mirror.catchUp().close();
        purge("gone", "back");
        database.put(doc("back", "'n':2"));

        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
        assertThat(mirror.tombstones()).containsExactly("gone");
        assertThat(listings()).isZero();
        assertThat(mirror.warnings).isEmpty();
    }

    @Test
    void aSteadyPurgeJobGivesOneTombstoneForEachPurge() {
        database.put(docs(3, i -> ""));
        mirror.catchUp();
        for (String id : List.of("d0", "d1", "d2")) {
            purge(id);
            mirror.readUntil(() -> !mirror.documents().containsKey(id));
        }
        database.put(doc("d0", ""));
        mirror.readUntil(() -> mirror.documents().containsKey("d0"));
        purge("d0");
        mirror.readUntil(() -> mirror.documents().isEmpty());
        assertThat(mirror.tombstones()).containsExactly("d0", "d1", "d2", "d0");
    }

    @Test
    void aPurgeThatTheServerDoesNotListIsFoundByOneListing() {
        database.put(doc("a", ""), doc("stays", ""));
        mirror.catchUp().close();
        purge("a");
        answerList(Fault.reply(400, "{\"error\":\"illegal_docid\"}", Map.of()));

        assertThat(mirror.catchUp().catchUp().documents()).isEqualTo(database.documents());
        assertThat(mirror.changes)
                .filteredOn(Change::purged)
                .extracting(Change::id)
                .containsExactly("a");
        assertThat(listings()).isEqualTo(1);
        assertThat(mirror.warnings).isEmpty();
        assertThat(mirror.position().has(Reconciliation.MARK)).isFalse();
    }

    @Test
    void aSteadyPurgeJobWithoutAListHoldsUpNoChangeAndCostsNoListingEach() {
        database.put(docs(5, i -> ""));
        mirror.catchUp();
        for (int i = 0; i < 5; i++) {
            String id = "new" + i;
            purgeUnlisted("d" + i);
            database.put(doc(id, ""));
            mirror.readUntil(() ->
                    mirror.documents().containsKey(id) && !mirror.documents().containsKey("d0"));
        }
        mirror.readUntil(() -> mirror.position().marks().get("purges").equals("5"));

        assertThat(listings()).isBetween(1L, 2L);
        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
    }

    @Test
    void aDatabaseThatIsRecreatedWhileAPurgeIsBeingMendedDoesNotEmptyTheCopy() {
        database.put(docs(3, i -> ""));
        mirror.catchUp().close();
        mirror.positions.put(database.name(), Reconciliation.GONE.request(mirror.position()));
        couch.request("DELETE", database.path(), null);
        couch.request("PUT", database.path(), null);

        assertThatThrownBy(mirror::catchUp).hasMessageContaining("created again");
        assertThat(mirror.documents()).hasSize(3);
    }

    @Test
    void aPositionOfAnEarlierReleaseLosesTheRowsOfThePurgesThatItOnlyCounted() {
        database.put(doc("a", ""), doc("b", ""));
        mirror.catchUp().close();
        purgeUnlisted("a");
        mirror.positions.put(
                database.name(),
                Position.fromOffset(Map.of("seq", mirror.position().seq(), "purges", "1", "purges.unlisted", "1")));

        assertThat(mirror.catchUp().documents()).containsOnlyKeys("b");
    }

    @Test
    void oldEntriesOfOneShardDoNotHideThatAnotherHasTrimmedNewOnes() {
        couch.request("PUT", database.path() + "/_purged_infos_limit", "2");
        database.put(docs(20, i -> ""));
        Map<Boolean, List<String>> byShard = database.documents().keySet().stream()
                .collect(partitioningBy(id -> couch.request("GET", database.path() + "/_shards/" + id, null)
                        .path("range")
                        .asText()
                        .startsWith("0")));
        purge(byShard.get(true).subList(0, 2).toArray(String[]::new));
        mirror.catchUp().close();
        purge(byShard.get(false).subList(0, 4).toArray(String[]::new));
        // As after compaction, which a real server does only once its replicas and indexes are past those purges.
        purged.subList(2, 4).clear();
        answerList(list());

        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
    }

    @ParameterizedTest
    @CsvSource({"500, unknown_error", "412, nodedown"})
    void aListThatKeepsFailingIsDoneWithout(int status, String error) {
        database.put(doc("a", ""));
        mirror.catchUp().close();
        purge("a");
        answerList(Fault.reply(status, "{\"error\":\"" + error + "\"}", Map.of()));
        database.put(doc("b", ""));
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("b");
    }

    @Test
    void aMatchThatIsPurgedAndWrittenAgainWithoutMatchingGetsATombstone() {
        database.put(doc("a", "'on':true"));
        mirror.with("couchdb.selector", "{\"on\":true}").catchUp().close();
        purge("a");
        database.put(doc("a", "'on':false"));
        assertThat(mirror.catchUp().documents()).isEmpty();
    }

    /** The first load asks for bodies, and a listing does not. */
    private long listings() {
        return proxy.requests().stream()
                .filter(request -> request.contains("since=0&") && !request.contains("include_docs"))
                .count();
    }

    private void purgeUnlisted(String id) {
        answerList(Fault.reply(400, "{\"error\":\"illegal_docid\"}", Map.of()));
        database.purge(id);
    }

    private void purge(String... ids) {
        Map<String, JsonNode> documents = database.documents();
        Map<String, List<String>> revisions = new LinkedHashMap<>();
        for (String id : ids) {
            revisions.put(id, List.of(documents.get(id).path("_rev").asText()));
            purged.add(Map.of("id", id, "revs", revisions.get(id)));
        }
        if (!couch.isAtLeast("3.4")) {
            answerList(list());
        }
        couch.request("POST", database.path() + "/_purge", revisions);
    }

    private Fault list() {
        return Fault.reply(200, Mirror.text(Map.of("purged_infos", purged)), Map.of());
    }

    private void answerList(Fault answer) {
        proxy.clear();
        proxy.always(request -> request.endsWith("/_purged_infos"), answer);
    }
}
