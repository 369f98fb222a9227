// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static io.couchflow.couchdb.Mirror.docs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChangesRequestsIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase();

    @AutoClose
    private final Mirror mirror = Mirror.of(database);

    @Test
    void followsUpdatesAndDeletesLiveAndResumesWithoutRepeats() {
        database.put(doc("a", "'n':1"), doc("b", "'n':2"), doc("_design/app", ""));
        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());

        database.put(doc("a", "'n':3"));
        database.delete("b");
        mirror.readUntil(() -> mirror.changes.size() == 4);
        assertThat(mirror.documents()).isEqualTo(database.documents());

        database.put(doc("c\n\u2028", ""));
        assertThat(mirror.catchUp().changes).hasSize(5);
        assertThat(mirror.warnings).isEmpty();
    }

    @Test
    void smallPagesOfManyShardsDeliverEachDocumentOnce() {
        Database sharded = couch.createDatabase(database.name() + "/b+c$d(e)-f", 8);
        sharded.put(docs(200, i -> "'n':" + i));
        mirror.with("couchdb.databases", sharded.name(), "batch.size", "4").catchUp();
        assertThat(mirror.documents()).isEqualTo(sharded.documents());
        assertThat(mirror.changes).hasSize(200);
    }

    @Test
    void pagesShrinkToFitLargeDocuments() {
        for (int i = 0; i < 4; i++) {
            database.put(doc("big" + i, "'s':'" + "x".repeat(7_900_000) + "'"));
        }
        database.put(docs(20, i -> ""));
        assertThat(mirror.catchUp().changes).hasSize(24);
        assertThat(mirror.documents().get("big3").path("s").asText()).hasSize(7_900_000);
    }

    @Test
    void startsFromNowOrASeqUnlessAnOffsetIsStored() {
        database.put(doc("old", ""));
        String seq =
                couch.request("GET", database.path(), null).path("update_seq").asText();
        database.put(doc("later", ""));
        assertThat(mirror.with("couchdb.since", " NOW ").catchUp().changes).isEmpty();

        mirror.close();
        database.put(doc("new", ""));
        assertThat(mirror.catchUp().documents()).containsOnlyKeys("new");

        try (Mirror fromSeq = Mirror.of(database, "couchdb.since", seq)) {
            assertThat(fromSeq.catchUp().documents()).containsOnlyKeys("later", "new");
        }
    }

    @Test
    void sendsAttachmentsConflictsAndDesignDocumentsOnlyWhileAskedTo() {
        database.put(doc("file", "'_attachments':{'f':{'content_type':'a/b','data':'aGk='}}"), doc("_design/app", ""));
        couch.request(
                "POST",
                database.path() + "/_bulk_docs",
                "{\"new_edits\":false,\"docs\":[" + doc("torn", "'_rev':'1-a'") + "," + doc("torn", "'_rev':'1-b'")
                        + "]}");
        mirror.with(
                "couchdb.include.attachments",
                "true",
                "couchdb.include.conflicts",
                "TRUE",
                "couchdb.include.design.docs",
                "true");
        Map<String, JsonNode> documents = mirror.catchUp().documents();
        assertThat(documents).containsKey("_design/app");
        assertThat(documents.get("file").at("/_attachments/f/data").asText()).isEqualTo("aGk=");
        assertThat(documents.get("torn").path("_conflicts")).isEqualTo(Mirror.json("[\"1-a\"]"));

        mirror.with(
                "couchdb.include.attachments",
                "false",
                "couchdb.include.conflicts",
                "false",
                "couchdb.include.design.docs",
                "false");
        assertThat(mirror.catchUp().documents()).isEqualTo(database.documents());
    }

    @Test
    void sendsADeletesLastBodyBeforeItsTombstoneOnRequest() {
        database.put(doc("bare", "'n':9007199254740993"), doc("told", "'n':1"));
        database.delete("bare");
        database.put(doc("told", "'_deleted':true,'why':'spam'"));
        mirror.with("couchdb.include.deleted.body", "true").catchUp();
        assertThat(mirror.documents()).isEmpty();
        assertThat(mirror.changes.stream()
                        .filter(change -> change.json() != null)
                        .map(change -> new String(change.json(), UTF_8)))
                .hasSize(2)
                .allMatch(body -> body.contains("\"_deleted\":true"))
                .anyMatch(body -> body.contains("\"n\":9007199254740993"))
                .anyMatch(body -> body.contains("\"why\":\"spam\""));
        assertThat(mirror.warnings).isEmpty();
    }
}
