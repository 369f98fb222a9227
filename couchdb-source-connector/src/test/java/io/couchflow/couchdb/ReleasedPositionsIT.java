// SPDX-License-Identifier: Apache-2.0
package io.couchflow.couchdb;

import static io.couchflow.couchdb.Mirror.doc;
import static org.assertj.core.api.Assertions.assertThat;

import io.couchflow.feed.Change;
import io.couchflow.feed.Mark;
import io.couchflow.feed.Position;
import io.couchflow.testkit.CouchDb;
import io.couchflow.testkit.Database;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions that release 0.1.0 stored go on, and the database is not read again. */
class ReleasedPositionsIT {
    private final CouchDb couch = CouchDb.shared();
    private final Database database = couch.createDatabase("released" + System.nanoTime(), 1);

    /** The hashes are from that release's checkpoints. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"on":true} | ''  | ''    | b2e0f3bd765d64c4
            ''          | b,a | ''    | c71b42bdf4f735cf
            {"on":true} | b,a | ''    | 74e6edffdfba6605
            ''          | ''  | app/v | ffba04d3ec890f5f
            """)
    void aSelectionKeepsItsHash(String selector, String ids, String view, String hash) {
        database.put(
                doc("a", "'on':true"),
                doc(
                        "_design/app",
                        "'options':{'local_seq':true},'views':{'lib':{'x':'exports.n=1'},"
                                + "'v':{'map':'function (doc) { emit(doc._local_seq, {}) }'}}"));
        try (Mirror mirror =
                Mirror.of(database, "couchdb.selector", selector, "couchdb.ids", ids, "couchdb.view", view)) {
            mirror.positions.put(database.name(), Position.of(now()).with(Mark.text("selection"), hash));
            database.put(doc("b", "'on':true"));
            assertThat(mirror.catchUp().changes).extracting(Change::id).containsExactly("b");
            assertThat(mirror.warnings).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSelectorsTwoSeqsLoseNothingWhicheverIsAhead(boolean tombstonesAhead) {
        database.put(doc("stays", "'on':true"), doc("stops", "'on':true"));
        try (Mirror mirror =
                Mirror.of(database, "couchdb.selector", "{\"on\":true}").catchUp()) {
            mirror.close();
            mirror.changes.clear();
            String earlier = now();
            database.put(doc("stops", ""), doc("new", "'on':true"));
            mirror.positions.put(
                    database.name(),
                    mirror.position()
                            .at(tombstonesAhead ? earlier : now())
                            .with(Mark.text("swept"), tombstonesAhead ? now() : earlier));

            assertThat(mirror.catchUp().documents()).containsOnlyKeys("stays", "new");
            assertThat(mirror.changes).hasSize(2);
            assertThat(mirror.position().marks()).doesNotContainKey("swept");
        }
    }

    private String now() {
        return couch.request("GET", database.path(), null).path("update_seq").asText();
    }
}
