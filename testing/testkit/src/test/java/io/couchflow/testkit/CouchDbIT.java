// SPDX-License-Identifier: Apache-2.0
package io.couchflow.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class CouchDbIT {
    private final CouchDb couch = CouchDb.shared();

    @Test
    void putOverwritesLiveAndDeletedDocuments() {
        Database db = couch.createDatabase("a/b+c$d(e)-f", 1);
        db.put("{\"_id\":\"live\",\"n\":1}", "{\"_id\":\"back\"}", "{\"_id\":\"gone\"}", "{\"_id\":\"_design/d\"}");
        db.delete("back", "gone");
        db.put(
                "{\"_id\":\"live\",\"_rev\":\"1-abc\",\"n\":[1.5e1,123456789012345678901234567890]}",
                "{\"_id\":\"back\"}");

        Map<String, JsonNode> documents = db.documents();
        assertThat(documents).containsOnlyKeys("live", "back");
        assertThat(documents.get("live").get("n")).hasToString("[15.0,123456789012345678901234567890]");
    }

    @Test
    void takesDocumentsBeyondJacksonsDefaultLimits() {
        Database db = couch.createDatabase();
        String key = "k".repeat(60_000);
        String nested = "[".repeat(2_000) + "]".repeat(2_000);
        db.put("{\"_id\":\"a\",\"" + key + "\":" + nested + "}");

        assertThat(TestJson.write(db.documents().get("a").get(key))).isEqualTo(nested);
    }

    @Test
    void putThrowsWhenOneDocumentIsRefused() {
        Database db = couch.createDatabase();
        db.put("""
                {"_id":"_design/rules","validate_doc_update":"function (doc) { if (doc.bad) throw {forbidden: 'no'} }"}
                """);

        assertThatThrownBy(() -> db.put("{\"_id\":\"good\"}", "{\"_id\":\"evil\",\"bad\":true}"))
                .hasMessageContainingAll("evil", "forbidden");
    }

    @Test
    void restartKeepsPortAndDataAndCloseRemovesBoth() {
        AtomicReference<Path> data = new AtomicReference<>();
        int port;
        try (CouchDb own = CouchDb.start()) {
            port = URI.create(own.url()).getPort();
            Database db = own.createDatabase();
            db.put("{\"_id\":\"a\"}");
            own.restart(folder -> {
                assertThat(Loopback.isFree(port)).isTrue();
                assertThat(folder.resolve("shards")).isNotEmptyDirectory();
                data.set(folder);
            });
            assertThat(db.documents()).containsOnlyKeys("a");
        }
        assertThat(Loopback.isFree(port)).isTrue();
        assertThat(data.get()).doesNotExist();
    }
}
