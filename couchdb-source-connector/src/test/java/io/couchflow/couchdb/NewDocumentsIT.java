// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.Change;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A document that is surely new needs no tombstone in the other tables of a split. */
class NewDocumentsIT {
    private final Database database = CouchDb.shared().createDatabase();

    @AutoClose
    private final Mirror mirror = Mirror.of(database, "split.field", "type");

    @BeforeEach
    void load() {
        database.put("{\"_id\":\"updated\"}", "{\"_id\":\"revived\"}");
        database.replicate("{\"_id\":\"rivalled\",\"_rev\":\"1-a\"}");
        mirror.catchUp().changes.clear();
    }

    private List<String> idsSaidToBeNew() {
        return mirror.catchUp().changes.stream()
                .filter(Change::isNew)
                .map(Change::id)
                .toList();
    }

    @Test
    void onlyAFirstRevisionWithNoRivalIsNew() {
        database.delete("revived");
        database.put("{\"_id\":\"updated\"}", "{\"_id\":\"revived\"}", "{\"_id\":\"new\"}");
        database.replicate("{\"_id\":\"rivalled\",\"_rev\":\"1-b\",\"type\":\"other\"}");
        assertThat(idsSaidToBeNew()).containsExactly("new");
        assertThat(mirror.documents()).isEqualTo(database.documents());
    }

    @Test
    void anIdThatWasPurgedAndUsedAgainIsNotNew() {
        CouchDb.shared().request("POST", database.path() + "/_purge", Map.of("rivalled", List.of("1-a")));
        database.put("{\"_id\":\"rivalled\",\"type\":\"other\"}");
        assertThat(idsSaidToBeNew()).isEmpty();
        assertThat(mirror.changes).extracting(Change::id).contains("rivalled");
    }
}
